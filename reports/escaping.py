"""Makes users' text safe to print in a terminal or a CI log, and to paste into a shell."""

import json
import re
import shlex

# GitHub's runner obeys a line that starts with "::", and "##[" anywhere in a line.
_COMMAND_LINE = re.compile(r"^([^\S\n]*)::", re.MULTILINE)


def printable(text: str) -> str:
    """The text on one line, with control, bidi and other unprintable characters escaped."""
    if not text.isprintable():
        text = "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)
    return text.replace("##[", r"##\x5b")


def printable_lines(text: str) -> list[str]:
    """Split the text into printable lines, with tabs expanded."""
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
    return [printable(line.expandtabs(4)) for line in lines]


def log_safe(report: str) -> str:
    """Escape each line of a finished report that GitHub would run as a workflow command."""
    return _COMMAND_LINE.sub(r"\1\\x3a:", report)


def log_safe_json(document: object) -> str:
    """Encode JSON that is safe in a CI log: one line of ASCII, which decodes to the same data."""
    return json.dumps(document, separators=(",", ":")).replace("##[", r"##\u005b") + "\n"


def clip(text: str, most: int) -> str:
    return text if len(text) <= most else text[: max(most - 3, 1)] + "..."


def excerpt(text: str, most: int) -> str:
    """Cut the text to `most` characters, and then make it printable."""
    return printable(clip(text, most))


def shell_word(word: str) -> str:
    """Quote a word for a shell, using only printable characters."""
    if word.isprintable():
        return shlex.quote(word).replace("##[", "##''[")
    octets = word.encode(errors="backslashreplace")
    spelt = (chr(octet) if bytes([octet]).isalnum() else f"\\x{octet:02x}" for octet in octets)
    return f"$'{''.join(spelt)}'"
