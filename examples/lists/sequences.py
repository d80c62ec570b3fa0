"""Three functions on lists. Each returns a new list."""


def reverse(xs: list[int]) -> list[int]:
    result: list[int] = []
    for x in xs:
        result = [x, *result]
    return result


def sort(xs: list[int]) -> list[int]:
    if not xs:
        return []
    pivot, *rest = xs
    smaller = [x for x in rest if x < pivot]
    others = [x for x in rest if x >= pivot]
    return [*sort(smaller), pivot, *sort(others)]


def insert(x: int, xs: list[int]) -> list[int]:
    """Put x into an ordered list, at its place."""
    low, high = 0, len(xs)
    while high - low > 7:  # Halve a long stretch, and walk along a short one.
        middle = (low + high) // 2
        if xs[middle] < x:
            low = middle + 1
        else:
            high = middle
    while low < high and xs[low] < x:
        low += 1
    return [*xs[:low], x, *xs[low:]]
