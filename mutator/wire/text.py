"""Users' text and values, written so that they can be stored."""

BUILD = "build"  # build(Class, attribute=...), for an object that says nothing of its making
OPAQUE = "opaque"  # opaque("..."), for what no expression gives


def storable(text: str, limit: int) -> str:
    """The text cut to length, and without the lone surrogates that no JSON file can hold."""
    if len(text) > limit:
        text = f"{text[:limit]}... ({len(text) - limit:,} more characters)"
    return text.encode(errors="backslashreplace").decode()
