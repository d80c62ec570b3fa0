"""Ends a run or a merge: saves and prints reports, checks the gates, picks the exit status."""

from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from mutator.analysis.gates import distrust, failed_gates
from mutator.analysis.score import score
from mutator.atomic import write_whole
from mutator.cli.commands import DEFAULT_OUT
from mutator.cli.formats import Format, load_formats
from mutator.cli.terminal import emit, look, say
from mutator.cli.wider_runs import keep_wider_runs
from mutator.errors import UntrustedError, UsageError
from mutator.matrix import Matrix, load, to_json
from mutator.output import MATRIX_FILE
from mutator.reports import text
from mutator.reports.text import brief
from mutator.reports.text.brief.gates import shortened
from mutator.rewrite.renamed import migrated

GATE_FAILED = 1


@dataclass(frozen=True, kw_only=True)
class Publishing:
    out: Path = DEFAULT_OUT
    formats: tuple[str, ...] = ()
    fail_under: float | None = None
    baseline: Path | None = None
    require_can_fail: bool = False
    verbose: bool = False
    quiet: bool = False
    hints: brief.Hints | None = None  # for the commands that it suggests, if not those of `out`

    def say(self, message: str) -> None:
        """Print a message that `--quiet` leaves out."""
        if not self.quiet:
            say(message)


class Publisher:
    """Publishes a matrix as the options ask.

    Create it before the work starts, so that a wrong format or baseline is reported at once.
    """

    def __init__(self, options: Publishing, *, is_narrow: bool = False) -> None:
        """A narrow run leaves the wider ones before it for `show` and the like to look into."""
        if options.quiet and options.verbose:
            raise UsageError("--quiet and --verbose contradict each other. Leave one out.")
        self._options, self._is_narrow, self._has_saved = options, is_narrow, False
        self._formats = load_formats("html", *options.formats)
        self.baseline = migrated(load(options.baseline)) if options.baseline else None

    def save(self, matrix: Matrix) -> None:
        if not self._has_saved:
            keep_wider_runs(self._options.out, matrix, is_narrow=self._is_narrow)
        self._has_saved = True
        save(matrix, self._options.out, self._formats)

    def publish_early(self, matrix: Matrix) -> None:
        """Save a matrix that has every status, while the run goes on to the other cells."""
        self.save(matrix)
        result = score(matrix.mutants)
        self._options.say(
            f"Every mutant has its status: {result.caught:,} of {result.total:,} are caught. "
            f"The survivors are in {self._options.out / self._formats['html'].FILENAME}"
        )

    def publish(self, matrix: Matrix) -> int:
        options, doubts = self._options, distrust(matrix)
        failures = failed_gates(
            migrated(matrix),
            fail_under=options.fail_under,
            baseline=self.baseline,
            strict_properties=options.require_can_fail,
        )
        matrix = replace(matrix, failed_gates=(*failures, *doubts))
        self.save(matrix)
        messages = list(matrix.failed_gates)
        if options.quiet:
            emit(brief.score_only(matrix, **look()))
        elif options.verbose:
            emit(text.render(matrix, **look()))
        else:
            messages, lines = shortened(messages, look()["width"])
            out = "" if options.out == DEFAULT_OUT else str(options.out)
            hints = options.hints or brief.Hints(out=out)
            emit(brief.render(matrix, **look(), hints=hints, lines_taken=lines))
        if "github" in self._formats:  # GitHub reads annotations from the log
            emit(self._formats["github"].render(matrix))
        options.say(f"Report: {options.out / self._formats['html'].FILENAME}")
        for message in messages:
            say(message)
        return UntrustedError.exit_status if doubts else GATE_FAILED if failures else 0


def save(matrix: Matrix, out: Path, formats: dict[str, Format]) -> None:
    write_whole(out / MATRIX_FILE, to_json(matrix))
    for report in formats.values():
        write_whole(out / report.FILENAME, report.render(matrix).encode())
