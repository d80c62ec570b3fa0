"""Writes the text that pytest shows for a property that failed."""

from collections.abc import Mapping

from mutator.check.results import Failed, Flaky

Arguments = dict[str, object]

_LONGEST = 2000


def show(value: object) -> str:
    """The value's repr, cut if it is very long, or a placeholder if `repr` raises."""
    try:
        text = repr(value)
    except Exception as error:
        return f"<{type(value).__name__} whose repr raised {type(error).__name__}>"
    if len(text) > _LONGEST:
        text = f"{text[:_LONGEST]}... ({len(text) - _LONGEST} more characters)"
    return text.encode(errors="backslashreplace").decode()


def one_line(arguments: Mapping[str, object]) -> str:
    return ", ".join(f"{name}={show(value)}" for name, value in arguments.items())


def _listing(title: str, arguments: Mapping[str, object]) -> list[str]:
    return [title, *(f"    {name} = {show(value)}" for name, value in arguments.items())]


def describe(
    result: Failed[Arguments] | Flaky[Arguments], *, where: str, when: str, command: str | None
) -> str:
    if isinstance(result, Flaky):
        lines = [
            f"Flaky: {where} failed {when}, but not in that way when the example was replayed.",
            "It depends on something besides its arguments, so nothing was shrunk or stored.",
            *_listing("Original:", result.original),
        ]
    else:
        steps = f"{result.shrinks} shrink{'' if result.shrinks == 1 else 's'}"
        original = _listing("Original:", result.original)
        shrunk = _listing(f"Shrunk ({steps}):", result.shrunk)
        is_same = not result.shrinks or original[1:] == shrunk[1:]
        lines = [f"Falsified: {where} failed {when}."]
        lines += ["Counterexample:", *shrunk[1:]] if is_same else [*original, *shrunk]
        if result.stopped_early:
            lines.append("Shrinking stopped early at its limit; a simpler example may exist.")
    if result.labels:
        lines.append(f"Label: {' > '.join(result.labels)}")
    if command is not None:
        lines.append(f"Replay: {command}")
    return "\n".join(["", *lines])
