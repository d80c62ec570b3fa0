"""Varies scripts, round by round, to reach all that it can of one function of the original."""

import ast
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from mutator.compiling import parse_quietly
from mutator.groups import grouped, in_turn
from mutator.mutation import Mutation
from mutator.trial.order import probes_nearby
from mutator.trial.programs import Programs
from mutator.trial.sites import ProbedFile, Sites
from mutator.wire.probes import first_line, top_level_functions

from .constants import constants_in
from .runner import Runner
from .starts import Starts
from .variations import Variation, variations

_ROUNDS, _PARENTS, _SCRIPTS_FOR_EACH_EFFORT = 3, 12, 80
_LEVELS_OF_CALLERS = 3
_SHARES_OF_METHODS = 3  # one more call gets as many scripts as this many parts of the script do


def target_of(mutation: Mutation, sites: Sites) -> tuple[str, int, int]:
    """A file, the probes that a script should hit, and the line if it is in no function."""
    edit = mutation.edits[0]
    file = sites.files[edit.file]
    return edit.file, probes_nearby(file, edit), edit.site.line * (not file.function_around(edit))


class Exploration:
    """For mutants that have the same target. Only one worker may use it."""

    def __init__(
        self,
        programs: Programs,
        runner: Runner,
        starts: Starts,
        mutations: Sequence[Mutation],
        effort: int,
    ) -> None:
        self._programs, self._runner, self._starts, self._effort = programs, runner, starts, effort
        name, self._target, _ = target_of(mutations[0], programs.sites)
        file = programs.sites.files[name]
        self._way = self._way_in(file)
        edited = [tree for mutation in mutations for tree in _new_code(mutation)]
        own = _code_behind(
            file, self._target | self._way, {m.edits[0].site.line for m in mutations}
        )
        self.vocabulary = starts.vocabulary._replace(constants=constants_in([*own, *edited]))
        self._rounds = [starts.scripts]
        self._varied: set[str] = set()
        self._paths_varied: set[object] = set()

    def rounds(self) -> Iterator[list[str]]:
        """The scripts of each round, which is run when it is first asked for."""
        for number in range(_ROUNDS + 1):
            if number == len(self._rounds):
                self._rounds.append(self._next_round())
            yield self._rounds[number]

    def _way_in(self, file: ProbedFile) -> int:
        """The target's probes. If no script hits those, its callers'; at worst, the file's."""
        hit = 0
        for script in self._starts.scripts:
            hit |= self._runner.originals[script].hits
        way = self._target
        for _ in range(_LEVELS_OF_CALLERS):
            if way & hit:
                return way
            names = {s.name.rpartition(".")[2] for s in file.functions if way >> s.probe & 1}
            for span in file.functions:
                if names.intersection(re.findall(r"\w+", " ".join(file.code_lines(span)))):
                    way |= 1 << span.probe
        return way if way & hit else file.probes

    def _next_round(self) -> list[str]:
        random, known = Random(len(self._rounds)), set(itertools.chain(*self._rounds))
        children = []
        for parent in self._parents():
            groups = [random.sample(group, len(group)) for group in self._children(parent)]
            own = in_turn(random.sample(groups, len(groups)))
            children.append(sorted(own, key=lambda child: child[1] > 1))
        new: dict[str, int] = {}
        for script, oddness in in_turn(children):
            if script not in known and len(new) < _SCRIPTS_FOR_EACH_EFFORT * self._effort:
                new.setdefault(script, oddness)
        return self._runner.try_on_original(self._programs, new.items())

    def _parents(self) -> list[str]:
        """Plain scripts, by as many different paths through the code as there are."""
        runner, wanted = self._runner, self._target | self._way
        seen = {s: runner.originals[s] for s in itertools.chain(*self._rounds)}
        useful = (s for s, o in seen.items() if o.hits & wanted and s not in self._varied)
        paths = grouped(
            ((seen[s].hits & wanted, seen[s].ending), s) for s in sorted(useful, key=runner.rank)
        )

        def rank(path: tuple[int, Any]) -> tuple[object, ...]:
            is_astray = not path[0] & self._target, path[1] not in ("returned", "refused")
            return *is_astray, path in self._paths_varied, runner.oddness[paths[path][0]]

        chosen = sorted(paths, key=rank)[:_PARENTS]
        # A path's shortest script is often too bare to vary, so a longer one comes next.
        spread = (
            [*each[:1], *each[len(each) // 2 :], *each] for each in map(paths.get, chosen) if each
        )
        parents = list(dict.fromkeys(in_turn(spread)))[:_PARENTS]
        self._paths_varied.update(chosen)
        self._varied.update(parents)
        return parents

    def _children(self, script: str) -> Iterator[list[Variation]]:
        starts, inherited = self._starts, self._runner.oddness[script]
        for group in (*variations(script, self.vocabulary), starts.with_other_receivers(script)):
            yield [(text, inherited + oddness) for text, oddness in group if _parses(text)]
        for receiver in starts.receivers_after(script):
            uses = list(starts.uses_of(receiver, 1))
            yield from (uses[start::_SHARES_OF_METHODS] for start in range(_SHARES_OF_METHODS))


def _parses(script: str) -> bool:
    """A slice in place of an argument is the one mistake that a variation can make."""
    with suppress(SyntaxError):
        return ":" not in script or bool(parse_quietly(script))
    return False


def _new_code(mutation: Mutation) -> Iterator[ast.AST]:
    for edit in mutation.edits:
        with suppress(SyntaxError, ValueError):
            yield parse_quietly(f"_ = ({edit.text})")


def _code_behind(file: ProbedFile, probes: int, edited: set[int]) -> list[ast.AST]:
    """The edited lines, the functions with any of these probes, and the constants of those."""
    tree = parse_quietly(file.text)
    lines = {span.first_line for span in file.functions if probes >> span.probe & 1}
    functions = [f.node for f in top_level_functions(tree) if first_line(f.node) in lines]
    names = {
        getattr(n, "id", None) or getattr(n, "attr", None) for f in functions for n in ast.walk(f)
    }
    classes = (s for each in tree.body if isinstance(each, ast.ClassDef) for s in each.body)
    assignments = (s for s in (*tree.body, *classes) if isinstance(s, ast.Assign | ast.AnnAssign))
    used = (s for s in assignments if any(getattr(n, "id", "") in names for n in ast.walk(s)))
    near = (n for n in ast.walk(tree) if isinstance(n, ast.Constant) and n.lineno in edited)
    return [*near, *functions, *used]
