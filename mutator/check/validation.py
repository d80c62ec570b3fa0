"""Checks users' arguments, so that an error names the call that has the mistake."""


def require_int(function: str, name: str, value: object, *, least: int | None = None) -> None:
    if not isinstance(value, int):
        raise TypeError(f"{function}: {name}={value!r} must be an integer.")
    if least is not None and value < least:
        raise ValueError(f"{function}: {name}={value!r} must be at least {least}.")


def require_order(function: str, bound: str, low: float, high: float) -> None:
    if low > high:
        raise ValueError(
            f"{function}: min_{bound}={low!r} is above max_{bound}={high!r}, so nothing fits."
        )


def require_callable(function: str, value: object) -> None:
    if not callable(value):
        raise TypeError(f"{function}: expected a function, got {value!r}.")
