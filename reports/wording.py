"""The names, numbers and sentences that every format shares.

Conclusions are worded as evidence, never as proof. Unless a function says that its result is
printable, it leaves users' text as it is. A format must pass that through `printable`, and then
through its own escaping.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from mutator.analysis.index import Function
from mutator.analysis.odds import TOLERATED_MISS, sureness
from mutator.analysis.ranking import Standing, without_parameters
from mutator.analysis.score import SURVIVING, Score, interval, score
from mutator.analysis.suite import Suite
from mutator.analysis.verdicts import is_lone_shard
from mutator.matrix import (
    Arguments,
    Break,
    Cell,
    Challenge,
    Explanation,
    Matrix,
    Mutant,
    Odds,
    Property,
    Status,
    Verdict,
)

from .escaping import clip, excerpt, shell_word
from .escaping import printable as printable  # formats in other packages import it from here

STATUS: dict[Status, str] = {
    "killed": "killed",
    "timeout": "timed out",
    "survived": "survived",
    "not_reached": "not reached",
    "accepted": "accepted",
    "broke_import": "broke the import",
    "error": "not judged",
    "pending": "pending",
}

VERDICT: dict[Verdict | None, str] = {
    "can_fail": "can fail",
    "only_crashes": "only crashes",
    "never_failed": "never failed",
    "reaches_nothing": "reaches nothing",
    "unusable": "unusable",
    None: "not known",
}

ANSWER = {"can_fail": "can fail", "cannot_fail": "cannot fail", "not_found": "was not made to fail"}
_UNUSABLE = {
    "fails": "fails",
    "flaky": "is flaky",
    "gives_up": "discards too many inputs and gives up",
    None: "is unusable",
}

# Commands.


def command(name: str, *arguments: str) -> str:
    """A `mutator` command that is safe to print and to paste into a shell."""
    end_of_options = ["--"] if any(argument.startswith("-") for argument in arguments) else []
    return " ".join(["mutator", name, *end_of_options, *map(shell_word, arguments)])


def replay_command(mutant_id: str, property_id: str) -> str:
    return command("replay", mutant_id, property_id)


# Names.


def short_names(property_ids: Iterable[str]) -> dict[str, str]:
    """For each id, the shortest ending of it that no other id has."""
    tails = {property_id: _tails(property_id) for property_id in property_ids}
    uses = Counter(tail for each in tails.values() for tail in each)
    return {
        property_id: next((tail for tail in each if uses[tail] == 1), property_id)
        for property_id, each in tails.items()
    }


def _tails(property_id: str) -> list[str]:
    test = without_parameters(property_id)
    starts = [0, *(separator.end() for separator in re.finditer("::|/", test))]
    return [property_id[start:] for start in reversed(starts)]


def function_names(functions: Iterable[Function]) -> dict[Function, str]:
    """Each function's name, with its file if another function has the same name."""
    ids = {function: f"{function.file}::{function.name}" for function in functions}
    short = short_names(ids.values())
    return {function: short[full] for function, full in ids.items()}


def place(mutant: Mutant) -> str:
    return f"{mutant.file}:{mutant.line}"


# Numbers and lists.


def count(number: int, noun: str) -> str:
    plural = noun[:-1] + "ies" if noun.endswith("y") else noun + "es" * noun.endswith("sh")
    plural += "s" * (plural == noun)
    return f"{number:,} {noun if number == 1 else plural}"


def percent(share: float) -> str:
    """Format a fraction as a percentage, without ever rounding it to 0% or 100%."""
    if 0 < share < 0.001:
        return "under 0.1%"
    return "over 99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def duration(seconds: float) -> str:
    return f"{seconds:.1f} s" if seconds >= 1 else f"{seconds * 1000:.0f} ms"


def some(names: Sequence[str], most: int) -> str:
    """Join the first `most` names with commas, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def arguments(values: Arguments) -> str:
    return ", ".join(f"{name}={value}" for name, value in values.items())


def changed_lines(mutant: Mutant | Break) -> list[str]:
    """The removed and added lines of a mutant's diff, without their common indentation."""
    changed, in_hunk = [], False
    lines = mutant.diff.replace("\r\n", "\n").split("\n")
    for line, following, third in zip(lines, [*lines[1:], ""], [*lines[2:], "", ""], strict=False):
        if line.startswith("--- ") and following.startswith("+++ ") and third.startswith("@@"):
            in_hunk = False
        in_hunk = in_hunk or line.startswith("@@")
        if in_hunk and line.startswith(("-", "+")):
            changed.append((line[0], line[1:].expandtabs(4)))
    indent = min((len(code) - len(code.lstrip()) for _, code in changed if code.strip()), default=0)
    return [f"{sign} {code[indent:]}".rstrip() for sign, code in changed]


# The run.


def run_summary(matrix: Matrix) -> str:
    mutants = count(len(matrix.mutants), "mutant")
    return f"{count(len(matrix.properties), 'property')} against {mutants}, seed {matrix.seed}."


def caveats(matrix: Matrix) -> list[str]:
    """A sentence for each way in which the matrix is partial."""
    found = []
    if matrix.first_kill:
        found.append(
            "Each mutant's trial ended at its first kill, so nothing is said of single properties."
        )
    if matrix.shard and is_lone_shard(matrix):
        found.append(
            f"This is shard {matrix.shard.index} of {matrix.shard.count}. "
            "`mutator merge` joins the shards, and gives the verdicts."
        )
    pending = sum(mutant.status == "pending" for mutant in matrix.mutants)
    if pending:
        found.append(f"The run is incomplete, with {count(pending, 'mutant')} pending.")
    elif not matrix.complete:
        found.append("The run is incomplete: every mutant has a status, but cells may be missing.")
    if matrix.partly_retested:
        found.append("Only some mutants have met the code and the tests as they are now.")
    if matrix.sampled_from:
        found.append(
            f"This is a sample of {len(matrix.mutants):,} of {matrix.sampled_from:,} mutants."
        )
    result = score(mutant for mutant in matrix.mutants if not mutant.named)
    if (pending or matrix.sampled_from) and result.total:
        low, high = map(percent, interval(result))
        found.append(f"With 95% confidence, the score of all generated mutants is {low} to {high}.")
    return found


def status_counts(matrix: Matrix) -> str:
    counts = Counter(mutant.status for mutant in matrix.mutants)
    parts = [f"{counts[status]:,} {word}" for status, word in STATUS.items() if counts[status]]
    return ", ".join(parts) or "no mutants"


def score_figure(result: Score) -> str:
    if not result.total:
        return "none"
    return f"{percent(result.caught / result.total)} ({result.caught:,} of {result.total:,})"


def score_line(matrix: Matrix) -> str:
    """The score, and that it covers only a sample of any large tables."""
    is_sampled = any(mutant.drawn_from for mutant in matrix.mutants)
    return score_figure(score(matrix.mutants)) + ", with large tables sampled" * is_sampled


def score_sentence(matrix: Matrix) -> str:
    return f"Score: {score_line(matrix)}: {status_counts(matrix)}."


# Properties. These sentences start with a verb, to follow the property's name.


def verdict_evidence(matrix: Matrix, standing: Standing) -> str:
    sample = f"({count(standing.examples, 'example')}, seed {matrix.seed})"
    reached = f"the {count(standing.reached.bit_count(), 'mutant')} that it reached"
    match standing.verdict:
        case "can_fail":
            return f"can fail: it killed {standing.killed.bit_count():,} of {reached} {sample}."
        case "only_crashes":
            return (
                f"never failed a check: it caught {standing.caught.bit_count():,} of {reached}, "
                f"all by a crash or a timeout {sample}."
            )
        case "never_failed":
            return f"never failed on {reached} {sample}."
        case "reaches_nothing":
            return f"reached no mutant of this run {sample}."
    if matrix.first_kill:
        return "has no verdict, since each mutant's trial ended at its first kill."
    return "has killed nothing in this part of the run, which is too little for a verdict."


def challenge_sentence(challenge: Challenge) -> str:
    return f"{ANSWER[challenge.answer]}. {challenge.reason}"


def indifference(challenge: Challenge, most: int) -> str:
    names = some(challenge.indifferent, most)
    return f"Its check held whatever was done to {names}." if names else ""


def unusable_reason(prop: Property) -> str:
    if prop.unusable == "skipped":
        return "is skipped or expected to fail."
    return f"{_UNUSABLE[prop.unusable]} without any mutant, so it was left out."


def input_summary(standing: Standing, most: int) -> str:
    """Summarise a property's discards and classes of examples. Empty if it has neither."""
    parts = []
    if standing.discards:
        inputs = count(standing.discards + standing.examples, "input")
        parts.append(f"discarded {percent(standing.discard_share)} of {inputs}")
    if classes := standing.statistics:
        examples = max(standing.examples, 1)
        parts.append(some([f"{percent(size / examples)} {name}" for name, size in classes], most))
    return "; ".join(parts)


def odds_sentence(odds: Odds, examples: int) -> str:
    found = f"{odds.caught:,} of {count(odds.tried, 'fresh example')} caught it"
    sure = sureness(odds, examples)
    if sure is None:
        return f"{found}, so this kill may be luck."
    return (
        f"{found} ({percent(sure.share)}, one in {sure.mean_examples:,.1f}). The chance that a run "
        f"of {examples:,} misses it is {percent(sure.miss_chance)}; it takes "
        f"{count(sure.runs_needed, 'example')} to be under {TOLERATED_MISS:.0%}."
    )


# Mutants.


def survivor_reason(mutant: Mutant, names: Mapping[str, str] | None = None) -> str:
    """Say why a mutant survived. `names` maps property ids to short names."""
    evidence = mutant.explanation or Explanation()
    match mutant.why or mutant.status:
        case "not_reached":
            line = evidence.nearest_line
            nearest = f" The nearest line that ran is {line}." if line else ""
            return f"Not reached: no example runs this code.{nearest}"
        case "unlucky":
            prop = evidence.kill.property if evidence.kill else "the same properties"
            return f"Unlucky: more examples of {(names or {}).get(prop, prop)} catch it."
        case "unnoticed":
            calls = f" in {evidence.differing_calls:,} of {count(evidence.calls, 'call')}"
            return (
                f"Unnoticed: {mutant.function} behaved differently"
                f"{calls if evidence.differing_calls else ''}, and no property minded."
            )
        case "untried":
            unreached = " No test runs this code." * (mutant.status == "not_reached")
            return f"Untried: it differs on an input that no test tries.{unreached}"
        case "no_difference" if evidence.exhaustive:
            return (
                f"Equivalent on every input that the type hints of {mutant.function} allow: all "
                "were tried, and it behaved as the original."
            )
        case "no_difference":
            tried = {
                "test call": evidence.calls,
                "new input": evidence.inputs,
                "more example": evidence.extra_examples,
            }
            parts = [count(number, noun) for noun, number in tried.items() if number]
            return f"No difference seen in {', '.join(parts)}. It may be equivalent."
    if mutant.explanation:
        return "Survived. No call could be compared, so nothing is known of why."
    return f"Survived: {count(len(mutant.passed), 'property')} ran this code and passed."


def survivor_lines(mutant: Mutant, names: Mapping[str, str]) -> list[str]:
    """A survivor in a few short, printable lines: its reason, its change and the evidence."""
    changed = changed_lines(mutant)
    old, new = ([line for line in changed if line[0] == sign] for sign in "-+")
    lines = [survivor_reason(mutant, names)]
    for side in (old, new):
        lines += side if len(side) <= 5 else [*side[:4], f"{side[0][0]} ... ({len(side) - 4} more)"]
    evidence = mutant.explanation or Explanation()
    if evidence.kill:
        lines.append(f"counterexample: {arguments(evidence.kill.counterexample)}")
    if witness := evidence.witness:
        lines += [witness.call, f"original: {witness.original}", f"mutant: {witness.mutant}"]
    return [excerpt(line, 300) for line in lines]


def catch_summary(cell: Cell, names: Mapping[str, str]) -> str:
    """Say in one short, printable line how a property caught a mutant."""
    on = f" on {clip(arguments(cell.counterexample), 300)}" if cell.counterexample else ""
    failure = f": {clip(cell.failure.strip(), 200)}" if cell.failure else ""
    return printable(f"{clip(names[cell.property], 200)}: {cell.outcome}{on}{failure}")


def status_reason(mutant: Mutant, names: Mapping[str, str] | None = None) -> str:
    """Say in a sentence why a mutant has its status."""
    if mutant.status in SURVIVING:
        return survivor_reason(mutant, names)
    fallback = "no property could pass or fail on it." if mutant.status == "error" else ""
    note = mutant.note or fallback
    return STATUS[mutant.status].capitalize() + (f": {note}" if note else ".")


def status_summary(mutant: Mutant, names: Mapping[str, str]) -> str:
    """`status_reason` as one printable line of limited length."""
    return excerpt(status_reason(mutant, names), 1000)


# The suite.


def smallest_set_sentence(matrix: Matrix, suite: Suite) -> str:
    usable = sum(not prop.unusable for prop in matrix.properties)
    method = "exact: no smaller set does" if suite.exact else "greedy: a smaller set may exist"
    return (
        f"{len(suite.smallest_set):,} of {count(usable, 'property')} "
        f"{'catches' if len(suite.smallest_set) == 1 else 'catch'} all that the suite catches "
        f"({method})"
    )


def dominator_sentence(suite: Suite) -> str:
    groups, total = suite.dominator_score
    return (
        f"Dominator score: {score_figure(suite.dominator_score)}: {count(groups, 'dominator')} "
        f"against {count(total - groups, 'survivor')}. Easy mutants do not raise it."
    )


def absent_cell(matrix: Matrix) -> str:
    """What it means that a property has neither a cell nor a pass on a mutant."""
    return "not reached" if matrix.complete and not matrix.first_kill else "not reached or not run"
