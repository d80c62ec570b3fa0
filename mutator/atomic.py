"""Writes a file so that no reader ever sees half of it.

It imports only the standard library, since plain pytest runs use it too.
"""

from pathlib import Path


def write_whole(path: Path, content: bytes, *, draft_suffix: str = "partial") -> None:
    """Write a draft beside `path`, and then rename it.

    Processes that may write the same path at the same time each need their own `draft_suffix`.
    """
    draft = path.with_name(f".{path.name}.{draft_suffix}")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
