"""Turns the descriptions of named mutants into edits of the real source."""

import os
from collections.abc import Collection, Sequence
from itertools import pairwise
from pathlib import Path, PurePath

import libcst as cst

from mutator.compiling import compile_quietly
from mutator.errors import UsageError, suggestion
from mutator.mutation import Edit, Mutation, Rule, apply_edits
from mutator.rewrite.cst.queries import body_statements, excerpt, is_overload, statements
from mutator.rewrite.cst.same_bytecode import Programs
from mutator.rewrite.cst.tree import Place, Tree
from mutator.rewrite.named.find import Match, closest_match, find_matches, match_text
from mutator.rewrite.named.replace import replace_match
from mutator.rewrite.named.rules import as_operator
from mutator.rewrite.named.snippet import parse_snippet
from mutator.rewrite.named.toml import (
    EditEntry,
    MutantEntry,
    MutantError,
    has_control_characters,
    read_entries,
)
from mutator.rewrite.operators.base import became, dropped
from mutator.rewrite.source import SourceFile, read_source

_LINES_LISTED = 8


def load_named(root: Path, files: Sequence[str]) -> list[Mutation]:
    """The mutants that these TOML files describe, in the order written."""
    project, errors = _Project(root), list[str]()
    mutations: list[Mutation] = []
    file_by_name: dict[str, str] = {}
    for file in dict.fromkeys(files):
        for entry in read_entries(root, file, errors)[0]:
            try:
                if first := file_by_name.get(entry.name):
                    raise MutantError(f"{first} already has that name.\n  Rename one of the two.")
                file_by_name[entry.name] = file
                mutations.append(_mutation(project, entry))
            except (MutantError, UsageError) as error:
                errors.append(f"{file}: mutant {entry.name!r}: {error}")
    _raise_all([*errors, *_rules(root, files, ())[1]] if errors else [])
    return mutations


def load_rules(root: Path, files: Sequence[str], operators: Collection[str]) -> list[Rule]:
    """The rules of these TOML files. `operators` are the names that are taken."""
    rules, errors = _rules(root, files, operators)
    _raise_all(errors)
    return rules


def _rules(
    root: Path, files: Sequence[str], taken: Collection[str]
) -> tuple[list[Rule], list[str]]:
    rules, errors = dict[str, Rule](), list[str]()
    for file in dict.fromkeys(files):
        found: list[str] = []
        for rule in read_entries(root, file, found)[1]:
            try:
                if rule.name in (*rules, *taken, "named"):
                    raise MutantError("another operator has that name.\n  Rename the rule.")
                as_operator(rule)
                rules[rule.name] = rule
            except MutantError as error:
                errors.append(f"{file}: rule {rule.name!r}: {error}")
        errors += [error for error in found if not error.startswith(f"{file}: mutant ")]
    return list(rules.values()), errors


def _raise_all(errors: list[str]) -> None:
    if errors:
        raise UsageError("\n".join(dict.fromkeys(errors)))


class _Project:
    """Parses each file once, however many mutants edit it."""

    def __init__(self, root: Path) -> None:
        self._root = root.resolve()
        self._trees: dict[str, Tree] = {}

    def tree(self, file: str) -> Tree:
        path = self._locate(file)
        if path not in self._trees:
            self._trees[path] = Tree(read_source(self._root, path))
        return self._trees[path]

    def _locate(self, file: str) -> str:
        if has_control_characters(file):
            raise MutantError(f"`file` is {file!r}.\n  Write the path with forward slashes.")
        path = (self._root / file.replace("\\", "/")).resolve()
        if not path.is_relative_to(self._root):
            raise MutantError(
                f"{file} is outside the project.\n  Give `file` a path under {self._root}."
            )
        relative = path.relative_to(self._root)
        if not os.path.isfile(path):
            raise MutantError(
                f"there is no file {file}.{suggestion(file, self._files_like(relative))}\n"
                "  Give `file` the path from the project's root."
            )
        return relative.as_posix()

    def _files_like(self, missing: PurePath) -> list[str]:
        """The files that a wrong path may mean: those in its folder, and those with its name.

        The name is looked for one and two folders below the root.
        """
        found = [*(self._root / missing.parent).glob("*.py")]
        found += [
            path
            for pattern in ("*/*.py", "*/*/*.py")
            for path in self._root.glob(pattern)
            if path.name == missing.name
        ]
        return sorted(path.relative_to(self._root).as_posix() for path in found)


def _mutation(project: _Project, entry: MutantEntry) -> Mutation:
    matches, edits = [], []
    for number, wanted in enumerate(entry.edits, start=1):
        try:
            match = _match(project.tree(wanted.file), wanted)
            edits.append(replace_match(match, parse_snippet("replace", wanted.replace)))
        except MutantError as error:
            raise MutantError(f"edit {number}: {error}" if entry.edits[1:] else error) from None
        matches.append(match)
    sources = {match[0].tree.source.path: match[0].tree.source for match in matches}
    changed = [
        _changes_code(source, [edit for edit in edits if edit.file == path])
        for path, source in sources.items()
    ]
    if not any(changed):
        raise MutantError(
            "`replace` changes nothing: the code compiles to the same as before.\n"
            "  Write the bug into `replace`."
        )
    about = entry.about or _describe(matches[0], entry.edits[0])
    return Mutation(entry.name, "named", about, _function(matches[0][0]), tuple(edits))


def _function(place: Place) -> str:
    is_definition = isinstance(place.node, cst.FunctionDef | cst.ClassDef)
    nested = is_definition and place.parent.function != "<module>"
    return place.parent.function if nested else place.function


def _describe(match: Match, wanted: EditEntry) -> str:
    if not wanted.replace.strip():
        return dropped(match_text(match))
    return became(match_text(match), wanted.replace)


def all_matches(tree: Tree, wanted: EditEntry) -> list[Match]:
    """In the order of the source."""
    found = find_matches(parse_snippet("find", wanted.find or ""), _scopes(tree, wanted))
    return sorted(found, key=lambda match: match[0].start)


def _scopes(tree: Tree, wanted: EditEntry) -> list[Place]:
    return _definitions(tree, wanted.function) if wanted.function else [tree.root]


def _match(tree: Tree, wanted: EditEntry) -> Match:
    scopes = _scopes(tree, wanted)
    if wanted.find is None:
        return _whole_body(scopes)
    snippet = parse_snippet("find", wanted.find)
    if not snippet.statements:
        raise MutantError("`find` is empty.\n  Leave it out to replace the function's whole body.")
    matches, occurrence = all_matches(tree, wanted), wanted.occurrence
    if len(matches) >= occurrence if occurrence else len(matches) == 1:
        return matches[(occurrence or 1) - 1]
    path = tree.source.path
    where = f"{wanted.function}()" if wanted.function else path
    if matches and occurrence:
        raise MutantError(
            f"`occurrence` is {occurrence}, but `find` matches only at {path}:{_lines(matches)}.\n"
            f"  Give it a number from 1 to {len(matches)}."
        )
    if matches:
        narrower = "" if wanted.function else ", name its `function`"
        raise MutantError(
            f"`find` matches {len(matches)} times in {where}, at {path}:{_lines(matches)}.\n"
            f"  It must match once: take in more of the code around it{narrower}, or add "
            "`occurrence = N` for the Nth."
        )
    problem = f"`find` matches nothing in {where}."
    if elsewhere := find_matches(snippet, [tree.root]):
        place = elsewhere[0][0]
        raise MutantError(
            f"{problem}\n  It matches at {path}:{place.line}, in {place.function}.\n"
            "  Change `function`, or leave it out."
        )
    if closest := closest_match(snippet, scopes):
        code = excerpt(match_text(closest), width=200)
        problem += f"\n  Closest, at {path}:{closest[0].line}:  {code}"
    raise MutantError(f"{problem}\n  Copy a whole expression or whole statements into `find`.")


def _lines(matches: Sequence[Match]) -> str:
    listed = ", ".join(str(match[0].line) for match in matches[:_LINES_LISTED])
    return listed + (", ..." if matches[_LINES_LISTED:] else "")


def _definitions(tree: Tree, name: str) -> list[Place]:
    """The functions and classes with this name. A property's getter and setter share one."""
    known = [
        place
        for place in tree.places
        if isinstance(place.node, cst.ClassDef)
        or (isinstance(place.node, cst.FunctionDef) and not is_overload(place.node))
    ]
    if name == "<module>":
        return [tree.root]
    if exact := [place for place in known if place.function == name]:
        return exact
    within = [place for place in known if place.function.endswith(f".{name}")]
    candidates = sorted({place.function for place in within})
    if len(candidates) == 1:
        return within
    if candidates:
        raise MutantError(
            f"`function` {name} is ambiguous in {tree.source.path}.\n"
            f"  Write one of: {', '.join(candidates)}."
        )
    hint = suggestion(name, (place.function for place in known))
    raise MutantError(
        f"{tree.source.path} has no function {name}.{hint}\n"
        '  Give `function` a name such as "advance" or "Class.method".'
    )


def _whole_body(definitions: list[Place]) -> Match:
    first = definitions[0]
    if len(definitions) > 1:
        raise MutantError(
            f"{first.function} is defined {len(definitions)} times, at "
            f"{first.tree.source.path}:{_lines([[each] for each in definitions])}.\n"
            "  Add a `find` that says which code to replace."
        )
    if not isinstance(first.node, cst.FunctionDef):
        raise MutantError(
            f"{first.function} is not a function.\n  Name a function, or add a `find`."
        )
    return body_statements(first) or statements(first[first.node.body])


def _changes_code(source: SourceFile, edits: list[Edit]) -> bool:
    """Whether the edits change the file's bytecode.

    Raises `MutantError` if they overlap, or if Python could not load the result.
    """
    for one, other in pairwise(sorted(edits, key=lambda edit: edit.start)):
        if other.start < one.end:
            raise MutantError(
                f"two edits overlap at {source.path}:{source.line(other.start)}.\n"
                "  Each is matched against the original source, so join them into one."
            )
    mutated = apply_edits(source.text, edits)
    try:
        mutated.encode(source.encoding)
        compile_quietly(mutated)
    except UnicodeEncodeError as error:
        raise MutantError(
            f"`replace` has {mutated[error.start]!r}, which {source.path} cannot hold in its "
            f"encoding, {source.encoding}.\n  Write it as an escape."
        ) from None
    except SyntaxError as error:
        raise MutantError(
            f"with `replace` in place, {source.path} does not compile: {error.msg}, "
            f"at line {error.lineno}.\n  Write code that is valid where `find` matched."
        ) from None
    programs = Programs()
    programs.add(source.text)
    return programs.add(mutated)
