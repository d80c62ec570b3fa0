"""Words a difference for the reader. It runs nothing."""

import re

from mutator.matrix import Witness
from mutator.wire.scripts import PRINTED, RESULT, Imports, Observation
from mutator.wire.text import storable
from mutator.wire.watching import Call

from .differences import Difference, after, leaves
from .inputs.written_tests import Example, module_text, statements

_LONGEST_TEXT = 2000
_LONGEST_WHOLE_VALUE = 400


def size(difference: Difference) -> tuple[int, str]:
    text = call_text(difference.original)
    return len(text), text


def of_traced_call(difference: Difference) -> Witness:
    original, mutant, paths = difference
    changed = [name for name, _ in original.left if any(_root(path) == name for path in paths)]
    texts = [call_text(original), *(_outcome(side, changed, paths) for side in (original, mutant))]
    call, first, second = (storable(text, _LONGEST_TEXT) for text in texts)
    return Witness(call=call, original=first, mutant=second)


def of_example(example: Example, imports: Imports) -> Witness:
    setup, last, paths = statements(example, " ".join(imports))

    def outcome(seen: Observation) -> str:
        parts = [f"raised {seen.error}"] if seen.error else []
        for path, name in paths.items() if not seen.error else ():
            value = seen.facets.get(path, "<another kind of value>")
            verb = {RESULT: "returned", PRINTED: "printed"}.get(path)
            name = f"gave {name.replace(RESULT, 'result')}" if RESULT in name else f"left {name}"
            parts.append(f"{verb} {value}" if verb else f"{name} = {value}")
        parts = parts or [f"returned {seen.facets.get(RESULT, 'a value')}"]
        return " and ".join(parts + [f"warned of {seen.warning}"] * bool(seen.warning))

    texts = ("; ".join([*setup, last]), outcome(example.original), outcome(example.mutant))
    call, first, second = (storable(text, _LONGEST_TEXT) for text in texts)
    return Witness(call=call, original=first, mutant=second, test=module_text([example], imports))


def call_text(call: Call) -> str:
    name = call.callee.partition(":")[2]
    arguments = [
        (form, value)
        for form, value in call.arguments
        if not (form.startswith("*") and value in ("()", "{}"))
    ]
    owner, _, method = name.rpartition(".")
    if owner and method.startswith("__") and not method.endswith("__"):  # a private name
        name = f"{owner}._{owner.rpartition('.')[2].lstrip('_')}{method}"
    if name.endswith((".__init__", ".__new__")):
        name, arguments = name.rpartition(".")[0], arguments[1:]
    elif arguments and arguments[0][0] == "cls" and "." in name:
        name, arguments = f"{arguments[0][1]}.{name.rpartition('.')[2]}", arguments[1:]
    written = (
        f"{form}{value}" if form.endswith("=") else "*" * form.count("*") + value
        for form, value in sorted(
            arguments, key=lambda pair: (pair[0][-1] == "=") + 2 * (pair[0][:2] == "**")
        )
    )
    return f"{name}({', '.join(written)})"


def _outcome(call: Call, changed: list[str], paths: tuple[str, ...]) -> str:
    left = []
    for name in changed:
        path = name
        if len(after(call).get(name, "")) > _LONGEST_WHOLE_VALUE:
            path = next(path for path in paths if _root(path) == name)
        left.append(f" and left {path} = {_value_at(call, path)}")
    return f"{call.ending} {call.value}{''.join(left)}"


def _value_at(call: Call, path: str) -> str:
    root = _root(path)
    whole = after(call).get(root, "undefined")
    return whole if path == root else leaves(root, whole).get(path, "missing")


def _root(path: str) -> str:
    found = re.match(r"(?:(?:len|type|list)\()?(\w+)", path)
    assert found is not None
    return found[1]
