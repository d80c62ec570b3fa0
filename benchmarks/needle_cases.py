"""Bugs that only a few inputs show. Each has its inputs, for either engine, and a test for them.

Hypothesis reads the constants of all the local modules, and `mutator.check` those of the code that
a property calls. So that neither is misled by another needle's, each runs from a module of its own.
"""

from typing import NamedTuple


class Needle(NamedTuple):
    name: str
    values: str  # an expression, in which `g` is either engine's module of generators
    code: str  # it defines `fails(x)`, or is the expression that that returns


NEEDLES = [
    Needle("equal to a constant", "g.integers()", "x == 4242"),
    Needle("a negative constant", "g.integers()", "x == -31337"),
    Needle("> for >=", "g.integers(0, 10**6)", "(x > 1000) != (x >= 1000)"),
    Needle("one past a limit", "g.integers()", "x > 5000 and x - 2 < 5000"),
    Needle(
        "a named limit in a helper",
        "g.integers(min_value=0)",
        "LIMIT = 86400\ndef late(t): return t > LIMIT\n"
        "def fails(x): return late(x) != (x >= LIMIT)",
    ),
    Needle(
        "a limit in a method",
        "g.tuples(g.integers(), g.booleans())",
        "class Cart:\n    def ships_free(self, total, member): return member and total > 7500\n"
        "def fails(x): return Cart().ships_free(*x) != (x[1] and x[0] >= 7500)",
    ),
    Needle("a constant in a list", "g.lists(g.integers())", "9001 in x[1:]"),
    Needle("a total at a limit", "g.lists(g.integers(0, 9999))", "sum(x) == 5000"),
    Needle("a total of many items", "g.lists(g.integers(1, 500))", "sum(x) == 5000"),
    Needle("two constants", "g.tuples(g.integers(), g.integers())", "x[0] == 404 and x[1] == 8080"),
    Needle("a float constant", "g.floats()", "x == 98.6"),
    Needle("a float limit", "g.floats(0, 100)", "(x > 37.25) != (x >= 37.25)"),
    Needle("a string constant", "g.text()", "x == 'admin'"),
    Needle("a prefix", "g.text()", "x.startswith('Bearer ') and x[7:] != ''"),
    Needle("a string inside another", "g.text()", "'<script' in x[1:]"),
    Needle("a key", "g.dictionaries(g.text(), g.integers())", "'password' in x"),
    Needle("a string and a number", "g.tuples(g.text(), g.integers())", "x == ('root', 65534)"),
    Needle("a bytes constant", "g.binary()", "x.startswith(b'\\x89PNG')"),
    Needle("null", "g.text()", "x[::-1] == 'llun'"),
    Needle("nan", "g.text()", "[ord(c) - ord('a') for c in x] == [13, 0, 13]"),
    Needle("true", "g.text()", "x[::-1] == 'eurt'"),
    Needle("CR LF", "g.text()", "len(x.splitlines()) < sum(map(x.count, map(chr, (10, 13))))"),
    Needle("two equal strings", "g.tuples(g.text(), g.text())", "x[0] == x[1] and len(x[0]) >= 3"),
    Needle(
        "two equal lists",
        "g.tuples(g.lists(g.integers()), g.lists(g.integers()))",
        "x[0] == x[1] and len(set(x[0])) >= 3",
    ),
    Needle(
        "a repeated record",
        "g.lists(g.tuples(g.text(min_size=2), g.floats(allow_nan=False)))",
        "len(set(x)) < len(x)",
    ),
    Needle("a list of over 128", "g.lists(g.integers())", "len(x) > 128"),
    Needle("a string of just 256", "g.text()", "len(x) == 256"),
    Needle("a set of over 64", "g.sets(g.integers())", "len(x) > 64"),
    Needle("a long list, with no constant", "g.lists(g.booleans())", "len(x).bit_length() > 7"),
]

# Bugs that no constant points to, to show that finding the needles has cost nothing elsewhere.
OTHERS = [
    Needle("past 32 bits", "g.integers()", "x.bit_length() // 8 // 4 > 0"),
    Needle("adjacent numbers", "g.tuples(g.integers(), g.integers())", "x[0] + 1 == x[1] > 9"),
    Needle("a repeated number", "g.lists(g.integers())", "len(set(x)) + 2 < len(x)"),
    Needle("five in order", "g.lists(g.integers())", "len(set(x)) > 4 and x == sorted(x)"),
    Needle("a case that changes length", "g.text()", "len(x.upper()) != len(x)"),
    Needle("float addition", "g.tuples(*[g.floats(-9, 9)] * 3)", "sum(x) != sum(x[::-1])"),
    Needle(
        "a deep tree",
        "g.recursive(g.integers(), lambda t: g.tuples(t, t))",
        "def depth(t): return 1 + max(map(depth, t)) if isinstance(t, tuple) else 0\n"
        "def fails(x): return depth(x) > 5",
    ),
    Needle(
        "equal subtrees",
        "g.recursive(g.integers(), lambda t: g.tuples(t, t))",
        "def fails(x):\n    if not isinstance(x, tuple): return False\n"
        "    return (x[0] == x[1] and isinstance(x[0], tuple)) or any(map(fails, x))",
    ),
]

# Each is one wrong edit of `workloads/tree/tree.py`, which its properties should catch.
TREE_BUGS = {
    "insert keeps the old value": (
        "Node(tree.left, key, value, tree.right)",
        "Node(tree.left, key, tree.value, tree.right)",
    ),
    "insert drops a subtree": (
        "Node(tree.left, key, value, tree.right)",
        "Node(tree.left, key, value, None)",
    ),
    "delete drops the left": ("        return tree.left\n", "        return None\n"),
    "delete takes the wrong heir": ("while heir.left is not None", "while False"),
    "delete takes a near heir": ("while heir.left is not None", "if heir.left is not None"),
    "delete keeps the value": ("heir.key, heir.value", "heir.key, tree.value"),
}
