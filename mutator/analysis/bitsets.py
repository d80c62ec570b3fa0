"""Sets of indices, stored as the bits of an int so that unions and intersections are fast."""

from collections.abc import Iterable, Iterator, Sequence


def bitset(indices: Iterable[int]) -> int:
    return union(1 << index for index in indices)


def union(sets: Iterable[int]) -> int:
    bits = 0
    for each in sets:
        bits |= each
    return bits


def members(bits: int) -> Iterator[int]:
    """The indices in a set, lowest first."""
    digits = f"{bits:b}"[::-1]
    index = -1
    while (index := digits.find("1", index + 1)) >= 0:
        yield index


def lowest(bits: int) -> int:
    return (bits & -bits).bit_length() - 1


def transpose(rows: Sequence[Iterable[int]], columns: int) -> list[int]:
    """For each column, the set of the rows that list it."""
    # An int is copied whenever a bit of it is set; a bytearray is not.
    buffers = [bytearray(len(rows) // 8 + 1) for _ in range(columns)]
    for position, row in enumerate(rows):
        byte, bit = position // 8, 1 << position % 8
        for column in row:
            buffers[column][byte] |= bit
    return [int.from_bytes(buffer, "little") for buffer in buffers]
