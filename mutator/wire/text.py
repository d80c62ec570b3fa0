"""Users' text, made fit to store."""


def storable(text: str, limit: int) -> str:
    """Cut to length, and without the lone surrogates that no JSON file can hold."""
    if len(text) > limit:
        text = f"{text[:limit]}... ({len(text) - limit:,} more characters)"
    return text.encode(errors="backslashreplace").decode()
