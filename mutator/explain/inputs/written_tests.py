"""Writes scripts as a module of tests that pin what the original does. It runs nothing."""

import ast
import builtins
import keyword
import re
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mutator.groups import grouped
from mutator.wire.scripts import (
    PRINTED,
    RESULT,
    Imports,
    Observation,
    main_expression,
    operand_name,
    operands,
    primary,
)

from .layout import laid_out
from .variations import replaced, text_of

_FIXTURES = ("tmp_path", "monkeypatch", "capsys")
_NAMES_OF_NODES = {ast.List: "items", ast.Dict: "mapping", ast.Set: "members"}
_OPERATIONS: dict[type, str] = {
    **{ast.Eq: "equality", ast.NotEq: "inequality", ast.Lt: "less_than", ast.LtE: "at_most"},
    **{ast.Gt: "greater_than", ast.GtE: "at_least", ast.In: "membership"},
}
_WORDS_FOR_VALUES = {
    r"None": "none",
    r"0(\.0)?": "zero",
    r"-[\d.]+": "negative",
    r"b?''|\[\]|\(\)|\{\}|set\(\)": "empty",
    r"True": "true",
    r"False": "false",
}


class Example(NamedTuple):
    """A script on which a mutant differs."""

    script: str
    original: Observation
    mutant: Observation
    paths: tuple[str, ...]  # of the facets to check; none if the original raises


def difference(script: str, original: Observation, mutant: Observation) -> Example | None:
    """None also where the original crashes by accident, which no test should pin."""
    if original.ending in ("crashed", "stopped") or mutant.ending == "stopped":
        return None
    misses_warning = original.warning not in ("", mutant.warning)
    if original.ending == "refused":
        differs = misses_warning or mutant.error != original.error
        return Example(script, original, mutant, ()) if differs else None
    facets = original.facets
    paths = [path for path in facets if mutant.facets.get(path) != facets[path]]
    if mutant.ending != "returned" or (misses_warning and not paths):
        paths = list(facets)
    return Example(script, original, mutant, tuple(paths)) if paths else None


def variable_for(node: ast.expr, taken: str) -> str:
    """A name for the value of this node that does not occur in the text `taken`."""
    while isinstance(node, ast.Call | ast.Attribute | ast.Subscript):
        node = node.func if isinstance(node, ast.Call) else node.value
    name = _snake_case(node.id) if isinstance(node, ast.Name) else _NAMES_OF_NODES.get(type(node))
    words = {*re.findall(r"\w+", taken), *vars(builtins), *keyword.kwlist}
    choices = [name or "value", "subject", *(f"subject{n}" for n in range(2, len(words) + 3))]
    return next(choice for choice in choices if choice not in words)


def module_text(examples: Sequence[Example], imports: Imports, header: str = "") -> str:
    uses, functions = Counter[str](), []
    for example in examples:
        name, body = _test_name(example), _body(example, " ".join(imports))
        uses[name] += 1
        name += f"_{uses[name]}" * (uses[name] > 1)
        fixtures = [each for each in _FIXTURES if re.search(rf"\b{each}\b", " ".join(body))]
        lines = "\n".join(laid_out(f"    {line}") for line in body)
        functions.append(f"def {name}({', '.join(fixtures)}):\n{lines}\n")
    code = "\n\n".join(functions)
    names = {node.id for node in ast.walk(ast.parse(code)) if isinstance(node, ast.Name)}
    opening = "\n\n".join(filter(None, [header, *_import_blocks(names, imports)]))
    return f"{opening}\n\n\n{code}".strip() + "\n"


def statements(example: Example, taken: str = "") -> tuple[list[str], str, dict[str, str]]:
    """The lines before the last, the last, and each facet's path in the names that they give."""
    *setup, last = example.script.split("\n")
    paths = {path: path for path in example.paths}
    parts = operands(main_expression(ast.parse(last).body[0]))
    for index, node in sorted(enumerate(parts), key=lambda pair: -pair[1].col_offset):
        if any(operand_name(index) in path for path in paths):
            name = variable_for(node, " ".join([taken, *setup, last]))
            setup.append(f"{name} = {text_of(node, [last])}")
            last = replaced(last, node, name)
            paths = {path: new.replace(operand_name(index), name) for path, new in paths.items()}
    return setup, example.original.form.format(last), paths


def _body(example: Example, taken: str) -> list[str]:
    original = example.original
    setup, last, paths = statements(example, taken)
    on_result = [path for path in paths.values() if RESULT in path]
    contexts = [f"pytest.warns({original.warning})"] * bool(original.warning)
    contexts += [f"pytest.raises({original.error})"] * bool(original.error)
    is_inline = len(on_result) == len(paths) == 1 and not contexts
    result = primary(last) if is_inline else "result"
    checks = [_check(new.replace(RESULT, result), original.facets[p]) for p, new in paths.items()]
    action = [] if is_inline else [f"result = {last}" if on_result else _as_statement(last)]
    if contexts:
        action = [f"with {', '.join(contexts)}:", f"    {action[0]}"]
    lines = [*map(_as_statement, setup), *action, *checks]
    lines = [_without_unused_name(line, lines[n + 1 :]) for n, line in enumerate(lines)]
    return ["monkeypatch.chdir(tmp_path)"] * original.uses_cwd + lines


def _as_statement(line: str) -> str:
    """Linters take an expression alone, other than a call, for a mistake."""
    statement = ast.parse(line).body[0]
    is_bare = isinstance(statement, ast.Expr) and not isinstance(statement.value, ast.Call)
    return f"_ = {line}" if is_bare else line


def _without_unused_name(line: str, later: list[str]) -> str:
    assigned = re.match(r"([a-z]\w*) = (.*)", line)
    is_unused = assigned and not re.search(rf"\b{assigned[1]}\b", " ".join(later))
    return _as_statement(assigned[2]) if assigned and is_unused else line


def _check(path: str, value: str) -> str:
    if path.startswith("isinstance("):
        return f"assert {path}"
    is_type = path.startswith("type(") and path.endswith(")")
    return (
        f"assert {path} {'is' if is_type or value in ('None', 'True', 'False') else '=='} {value}"
    )


def _import_blocks(names: set[str], imports: Imports) -> Iterator[str]:
    """The standard library, then other packages, then the project."""

    def section(module: str) -> int:
        package = module.partition(".")[0]
        return 0 if package in sys.stdlib_module_names else 1 + (package not in ("numpy", "pytest"))

    def order(origin: tuple[str, str]) -> tuple[object, ...]:
        module, name = origin
        is_constant = name.isupper() and len(name) > 1
        return (
            section(module),
            bool(name),
            module,
            not is_constant,
            name[:1].islower(),
            name.lower(),
        )

    used = sorted(names & imports.keys(), key=lambda name: order(imports[name]))
    for block in grouped((section(imports[name][0]), name) for name in used).values():
        lines, listed = list[str](), dict[str, int]()
        for name in block:
            module, attribute = imports[name]
            alias = f" as {name}" * (name != (attribute or module))
            if attribute and not alias and module in listed:
                lines[listed[module]] += f", {name}"
            else:
                listed |= {module: len(lines)} if attribute and not alias else {}
                lines.append(
                    (f"from {module} import {attribute}" if attribute else f"import {module}")
                    + alias
                )
        yield "\n".join(map(_import_laid_out, lines))


def _import_laid_out(line: str) -> str:
    head, _, names = line.partition(" import ")
    long = laid_out(f"{head} import ({names})")
    return long if "\n" in long else line


def _test_name(example: Example) -> str:
    """What is called, with what, and what is checked."""
    *_, last = lines = example.script.split("\n")
    node = main_expression(ast.parse(last).body[0])
    given = [text_of(each, [last]) for each in operands(node)]
    labels = {text_of(k.value, [last]): k.arg for k in getattr(node, "keywords", ())}
    inputs = [
        " ".join(filter(None, [_word_for(text), labels.get(text)]))
        for text in given
        if _word_for(text) or text in labels
    ]
    inputs = ["equal operands"] if len(given) == 2 and given[0] == given[1] else inputs[:2]
    context = f"with {' and '.join(inputs)}" if inputs else _described("of", given[-1:])
    subject = _operation(node)
    if not isinstance(getattr(node, "func", None), ast.Name) and given:
        first = ast.parse(lines[0]).body[0]
        names = (n for n in ast.walk(getattr(first, "value", first)) if isinstance(n, ast.Name))
        start = min(names, key=lambda name: name.col_offset, default=ast.Name("")).id
        steps = re.findall(r"\.([a-z]\w*)\(", " ".join([*lines[:-1], given[0]]))
        subject = " ".join([start, *(step for step in steps[-1:] if step != subject), subject])
    elif given and isinstance(inner := ast.parse(given[0], mode="eval").body, ast.Call):
        context = context or f"of {_operation(inner)}"
    return _snake_case(f"test {subject} {context} {_outcome(example)}")


def _operation(node: ast.expr) -> str:
    match node:
        case (
            ast.Call(ast.Name(name) | ast.Attribute(_, name))
            | ast.Attribute(_, name)
            | ast.Name(name)
        ):
            return name
        case ast.Subscript(_, index):
            return "slice" if isinstance(index, ast.Slice) else "item"
        case ast.Compare(_, [operator]) | ast.BinOp(_, operator) | ast.UnaryOp(operator):
            return _OPERATIONS.get(type(operator), type(operator).__name__)
    return "call"


def _outcome(example: Example) -> str:
    original, path = example.original, "".join(example.paths[:1])
    if original.error or original.warning not in ("", example.mutant.warning):
        return f"raises {original.error}" if original.error else "warns"
    if path == PRINTED or "tmp_path" in path:
        nothing = " nothing" * (original.facets[path] == "''")
        return f"prints{nothing}" if path == PRINTED else "leaves files"
    if path.startswith("isinstance("):
        return f"is {path.rpartition(' ')[2]}"
    attributes = re.findall(r"\.([a-z]\w*)", path)
    what = attributes[-1] if attributes else re.sub(r"\(.*|^[^(]*$", "", path)
    what = {"list": "items", "tolist": "items", "len": "length"}.get(what, what)
    value = original.facets[path]
    value = _word_for(value) or _described("", [value]).strip()
    return f"{'gives' if RESULT in path else 'leaves'} {what} {value or 'result' * (not what)}"


def _described(word: str, values: list[str]) -> str:
    """The word and the value, if that is a short literal."""
    is_short = values and re.fullmatch(r"[^(]{1,20}", values[0]) and _snake_case(values[0])
    return f"{word} {values[0]}" if is_short else ""


def _word_for(value: str) -> str:
    return next((w for pattern, w in _WORDS_FOR_VALUES.items() if re.fullmatch(pattern, value)), "")


def _snake_case(text: str) -> str:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+\d*|\d+", text)
    return "_".join(words).lower()
