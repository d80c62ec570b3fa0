"""Words a difference for the reader, and writes tests that might hold it down. Runs nothing."""

import ast
import re
from collections.abc import Collection, Iterator

from mutator.matrix import Witness
from mutator.wire.messages import Call
from mutator.wire.text import BUILD, OPAQUE, storable

from .differences import RESULT, Difference, after, leaves

Imports = Collection[tuple[str, str]]

_LONGEST_TEXT = 2000
_LONGEST_TEST = 20_000
_LONGEST_WHOLE_VALUE = 400
_BUILDER = f"""def {BUILD}(cls, /, **attributes):
    instance = object.__new__(cls)
    for name, value in attributes.items():
        object.__setattr__(instance, name, value)
    return instance"""


def size(difference: Difference) -> tuple[int, str]:
    text = call_text(difference.original)
    return len(text), text


def describe(difference: Difference, test: str) -> Witness:
    original, mutant, paths = difference
    call = call_text(original)
    if original.arguments is None:  # a value of the module, perhaps a long table
        path = paths[0] if len(original.value) > _LONGEST_WHOLE_VALUE else RESULT
        call = path.replace(RESULT, call, 1)
        texts = [f"is {_value_at(side, path)}" for side in (original, mutant)]
    else:
        changed = [name for name, _ in original.left if any(_root(path) == name for path in paths)]
        texts = [_outcome(side, changed, paths) for side in (original, mutant)]
    call, first, second = (storable(text, _LONGEST_TEXT) for text in (call, *texts))
    return Witness(call=call, original=first, mutant=second, test=test)


def call_text(call: Call, *, by_name: Collection[str] = ()) -> str:
    name = call.callee.partition(":")[2]
    if call.arguments is None:
        return name
    arguments = [
        (form, form.strip("*=") if form.strip("*=") in by_name else value)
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


def candidate_tests(difference: Difference, imports: Imports) -> Iterator[str]:
    """The plainest first. Only running one both ways shows whether it is any good."""
    call = difference.original
    module, _, name = call.callee.partition(":")
    if not _is_writable(call):
        return
    for body in _bodies(difference):
        test_name = re.sub(r"\W+", "_", name.replace("__", "")).strip("_").lower()
        source = f"def test_{test_name}():\n" + "".join(f"    {line}\n" for line in body)
        if f"{OPAQUE}(" not in source and len(source) < _LONGEST_TEST:
            try:
                yield _with_imports(source, {*imports, (module, name.partition(".")[0])}, module)
            except SyntaxError:
                continue


def call_source(call: Call, imports: Imports) -> str | None:
    """Code that makes the call again, and keeps its value in `result`."""
    module, _, name = call.callee.partition(":")
    if not _is_writable(call):
        return None
    needed = {*imports, (module, name.partition(".")[0])}
    return _with_imports(f"result = {call_text(call)}\n", needed, module)


def _is_writable(call: Call) -> bool:
    is_opaque = any(f"{OPAQUE}(" in value for _, value in call.arguments or ())
    return "<" not in call.callee and not is_opaque


def _bodies(difference: Difference) -> Iterator[list[str]]:
    call, _, paths = difference
    given = {form.strip("*="): value for form, value in call.arguments or ()}
    kept = {_root(path) for path in paths[:1]} & given.keys()
    result = RESULT
    if call.callee.endswith(".__init__") and kept == {next(iter(given))}:
        result, kept = kept.pop(), set()
    setup = [f"{name} = {given[name]}" for name in kept]
    for invocation in _invocations(call, call_text(call, by_name=kept)):
        if call.ending == "raised":
            error = ast.parse(call.value, mode="eval").body
            if not isinstance(error, ast.Call):
                return
            raises = f"with pytest.raises({ast.unparse(error.func)})"
            yield [*setup, f"{raises}:", f"    {invocation}"]
            expected = ast.unparse(ast.Tuple(error.args))
            caught = [f"{raises} as caught:", f"    {invocation}"]
            yield [*setup, *caught, f"assert caught.value.args == {expected}"]
            for keyword in error.keywords:
                check = f"assert caught.value.{keyword.arg} == {ast.unparse(keyword.value)}"
                yield [*setup, *caught, check]
            continue
        root = _root(paths[0]) if paths else RESULT
        whole = after(call)[root]
        checks = [(root, whole)] if len(whole) < _LONGEST_WHOLE_VALUE and BUILD not in whole else []
        checks += [
            (path, _value_at(call, path)) for path in paths[:1] or list(leaves(root, whole))[:1]
        ]
        if root not in (RESULT, *given):
            module = call.callee.partition(":")[0]
            checks = [(path.replace(root, f"{module}.{root}", 1), value) for path, value in checks]
        for path, value in dict.fromkeys(checks):
            for check in _checks(path, value):
                if root == RESULT:
                    yield [*setup, check.replace(RESULT, invocation, 1)]
                else:
                    made = f"{result} = " if result != RESULT else ""
                    yield [*setup, made + invocation, check]


def _invocations(call: Call, text: str) -> Iterator[str]:
    if call.ending == "yielded":
        count = leaves(RESULT, call.value)[f"len({RESULT})"]
        yield f"list({text})"
        yield f"list(itertools.islice({text}, {count}))"
        yield f"list({text.replace('(', '.__wrapped__(', 1)})"
        return
    yield text
    if call.arguments is not None:
        # The frame does not say whether it is a coroutine's, a property's or a generator's.
        head, _, rest = text.partition("(")
        yield f"{head}.{'fget' if len(call.arguments) == 1 else 'fset'}({rest}"
        yield f"asyncio.run({text})"
        yield f"{head}.__wrapped__({rest}"
        if call.ending == "raised":
            yield f"list({text})"


def _checks(path: str, value: str) -> Iterator[str]:
    is_singleton = value in ("None", "True", "False") or path.startswith("type(")
    yield f"assert {path} {'is' if is_singleton else '=='} {value}"
    if not is_singleton:
        yield f"assert repr({path}) == repr({value})"  # 1 and 1.0, or nan
    if value.startswith("["):
        yield f"assert sorted({path}) == sorted({value})"  # the order may be a set's


def _with_imports(source: str, imports: Imports, module: str) -> str:
    names = {node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name)}
    modules = {"asyncio", "itertools", "pytest", *(m for m, name in imports if not name)}
    if f"{module}." in source:
        modules.add(module)
    lines = [f"import {name}" for name in sorted(modules) if name.partition(".")[0] in names]
    by_module: dict[str, list[str]] = {}
    for origin, name in sorted(imports):
        if name in names:
            by_module.setdefault(origin, []).append(name)
    lines += [f"from {origin} import {', '.join(used)}" for origin, used in by_module.items()]
    needs_builder = f"{BUILD}(" in source and not any(BUILD in used for used in by_module.values())
    return "\n\n\n".join(filter(None, ["\n".join(lines), _BUILDER * needs_builder, source]))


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
