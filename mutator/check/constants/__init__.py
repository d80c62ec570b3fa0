"""The constants of the code that a property calls, which are where its bugs tend to be.

`reach` follows the property's names to that code, `outlines` finds it in the source files, and
`literals` reads it. `Constants` turns what they found into values to try.
"""

from .values import NO_CONSTANTS, Constants

__all__ = ["NO_CONSTANTS", "Constants"]
