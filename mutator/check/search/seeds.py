"""The seed that repeats one run.

If the random state at the start of the run is enough for that, the seed is that state. Most runs
also depend on their guide and on the runs before them. Their seed spells out their draws: in
hexadecimal, a tag, and then the decimal digits of each draw followed by an "f". So it still holds
when the constants have changed.
"""

from mutator.check.draws import Example

_TAG = "d0e5d0e5e"  # it is longer than any random state


class _Spelled(int):
    def __repr__(self) -> str:
        return hex(self)  # Python refuses to write a very long number in decimal


def spelled(example: Example) -> int:
    return _Spelled(_TAG + "".join(f"{draw}f" for draw in example.draws), 16)


def example_of(seed: int, size: int) -> Example | None:
    """The example that a seed spells out, or None for any other seed."""
    text = f"{seed:x}"
    *draws, rest = text.removeprefix(_TAG).split("f")
    if text.startswith(_TAG) and not rest and all(map(str.isdecimal, draws)):
        return Example(tuple(map(int, draws)), size)
    return None
