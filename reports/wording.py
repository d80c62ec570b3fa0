"""The names, numbers and sentences that every format shares.

Conclusions are worded as evidence, never as proof. Unless a function says that its result is
printable, it leaves users' text as it is. A format must pass that through `printable`, and then
through its own escaping.
"""

import re
from collections import Counter
from collections.abc import Mapping

from mutator.analysis.index import Grid
from mutator.analysis.odds import TOLERATED_MISS, sureness
from mutator.analysis.ranking import Standing
from mutator.analysis.score import CAUGHT, SURVIVING, interval, score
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
    Witness,
)

# Formats, also those in other packages, import the names with "as" from here.
from .escaping import clip, excerpt
from .escaping import printable as printable
from .phrases import command as command
from .phrases import count as count
from .phrases import duration as duration
from .phrases import function_names as function_names
from .phrases import percent as percent
from .phrases import place as place
from .phrases import replay_command as replay_command
from .phrases import score_figure as score_figure
from .phrases import short_names as short_names
from .phrases import some as some
from .suite_wording import dominator_sentence as dominator_sentence
from .suite_wording import smallest_set_sentence as smallest_set_sentence
from .values import compact_arguments, short_failure, where_they_differ

STATUS: dict[Status, str] = {
    "killed": "caught",  # by a failed check or by a crash: `status_word` tells which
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

CAUGHT_HOW: dict[str | None, str] = {
    "killed": "killed",
    "crashed": "crashed",
    "timeout": "timed out",
}

CAUGHT_MEANS = (
    "A mutant is caught if a property kills it (its check fails), crashes on it or times out."
)
WEAK_MEANS = "A weak property is one that its author marked `weak`, as not meant to fail."

ANSWER = {"can_fail": "can fail", "cannot_fail": "cannot fail", "not_found": "was not made to fail"}
_UNUSABLE = {
    "fails": "fails",
    "flaky": "is flaky",
    "gives_up": "discards too many inputs and gives up",
    None: "is unusable",
}

# Changes and values.


def arguments(values: Arguments) -> str:
    """The values in full. `values.compact_arguments` is shorter, and is meant for people."""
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


def old_and_new(mutant: Mutant) -> tuple[str, str]:
    """The code that the mutant removes and the code that it adds, each on one line."""
    changed = changed_lines(mutant)
    old, new = (" ".join(x[1:].strip() for x in changed if x[0] == sign) for sign in "-+")
    return old, new


def description(mutant: Mutant) -> str:
    """The mutant's `about`, or a description from its diff if that does not show the change."""
    if mutant.about and not re.fullmatch(r"`(.*)` became `\1`", mutant.about):
        return mutant.about
    old, new = old_and_new(mutant)
    if old == new:
        return f"the indentation of `{clip(old, 60)}` changed" if old else ""
    if not old or not new:
        return f"`{clip(old or new, 60)}` was {'dropped' if old else 'added'}"
    return "`{}` became `{}`".format(*where_they_differ(old, new, 60))


def witness_results(witness: Witness, room: int) -> tuple[str, str]:
    """What the original and the mutant did. Long results are cut down to where they differ."""
    return where_they_differ(witness.original, witness.mutant, room)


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
    """Such as "9 caught (7 killed, 2 crashed), 1 survived"."""
    grid = Grid(matrix)
    counts = Counter(mutant.status for mutant in matrix.mutants)
    how = Counter(
        status_word(grid, index)
        for index, mutant in enumerate(matrix.mutants)
        if mutant.status in CAUGHT
    )
    words = {word: word for word in CAUGHT_HOW.values()} | {"caught": "by a test with no row"}
    ways = ", ".join(f"{how[key]:,} {word}" for key, word in words.items() if how[key])
    parts = [f"{how.total():,} caught ({ways})"] if how else []
    parts += [
        f"{counts[status]:,} {word}"
        for status, word in STATUS.items()
        if counts[status] and status not in CAUGHT
    ]
    return ", ".join(parts) or "no mutants"


def status_word(grid: Grid, index: int) -> str:
    """The status of the mutant with this index. It is "killed" only if a check failed."""
    status = grid.matrix.mutants[index].status
    return CAUGHT_HOW.get(grid.caught_how(index) if status in CAUGHT else None, STATUS[status])


def score_line(matrix: Matrix) -> str:
    """The score, and that it covers only a sample of any large tables."""
    is_sampled = any(mutant.drawn_from for mutant in matrix.mutants)
    return score_figure(score(matrix.mutants)) + ", with large tables sampled" * is_sampled


def score_sentence(matrix: Matrix) -> str:
    return f"Score: {score_line(matrix)}: {status_counts(matrix)}."


# Properties. These sentences start with a verb, to follow the property's name.


def verdict_evidence(matrix: Matrix, standing: Standing) -> str:
    sample = f"({count(standing.examples, 'example')}, seed {matrix.seed})"
    if all(prop.exhaustive for prop in standing.properties):
        sample = f"(exhaustive: all {count(standing.examples, 'possible example')})"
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


def exhaustive_sentence(prop: Property) -> str:
    """Empty unless the property tried every input that its generators can make."""
    if not prop.exhaustive:
        return ""
    return (
        f"It tried all that its generators can make ({count(prop.examples, 'example')}), "
        "so a pass is a proof for those inputs."
    )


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


def passed_odds_sentence(odds: Odds, examples: int) -> str:
    """How fresh examples fared on a mutant that the property passed."""
    if odds.caught:
        return f"It passed by luck: {odds_sentence(odds, examples)}"
    return f"It passed, and 0 of {count(odds.tried, 'fresh example')} caught it."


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
    return f"Survived: {passers_phrase(mutant)}."


def passers_phrase(mutant: Mutant) -> str:
    """Who ran the mutant's code and passed."""
    passers = count(len(mutant.passed), "property")
    if mutant.ran_at_import:
        return f"this code ran at import, and then {passers} passed"
    return f"{passers} ran this code and passed"


def survivor_lines(mutant: Mutant, names: Mapping[str, str]) -> list[str]:
    """A survivor in a few short, printable lines: its reason, its change and the evidence."""
    changed = changed_lines(mutant)
    old, new = ([line for line in changed if line[0] == sign] for sign in "-+")
    lines = [survivor_reason(mutant, names)]
    for side in (old, new):
        lines += side if len(side) <= 5 else [*side[:4], f"{side[0][0]} ... ({len(side) - 4} more)"]
    evidence = mutant.explanation or Explanation()
    if evidence.kill:
        lines.append(f"counterexample: {compact_arguments(evidence.kill.counterexample)}")
    if witness := evidence.witness:
        original, changed_result = witness_results(witness, 280)
        lines += [witness.call, f"original: {original}", f"mutant: {changed_result}"]
    return [excerpt(line, 300) for line in lines]


def catch_summary(cell: Cell, names: Mapping[str, str]) -> str:
    """Say in one short, printable line how a property caught a mutant."""
    on = f" on {clip(compact_arguments(cell.counterexample), 300)}" if cell.counterexample else ""
    failure = f": {short_failure(cell.failure, 200)}" if cell.failure else ""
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


def absent_cell(matrix: Matrix) -> str:
    """What it means that a property has neither a cell nor a pass on a mutant."""
    return "not reached" if matrix.complete and not matrix.first_kill else "not reached or not run"
