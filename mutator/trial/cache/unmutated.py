"""Keeps the answers of the unmutated tests as they come, so that a stopped run need not ask again.

They are of use only while nothing at all has changed, and go once a run has got to its end.
"""

import itertools
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

from msgspec import Struct

from mutator.digests import digest
from mutator.output import Store
from mutator.trial.processes.batches import Answer
from mutator.trial.processes.launcher import Launcher
from mutator.trial.properties import RecordedProperty, UnmutatedRun
from mutator.wire.messages import RECORDING_PREFIX, Outcome, Recorded, Reply, Result, Usage

from .fingerprints import Inputs, Watched
from .reads import Reads

_SECONDS_BETWEEN_SAVES = 2


class _Kept(Struct):
    position: int
    outcome: Outcome
    failure: str
    recorded: Recorded | None
    examples: bytes  # the file of its recording
    hits: str  # in hexadecimal
    usage: Usage
    left_state: bool
    found_state: bool
    alone: bool


class _Part(Struct):
    answers: list[_Kept]
    mirror: str  # which the paths in their usages begin with
    watched: Watched
    inputs: str


Known = dict[RecordedProperty, Answer]
# For a phase, it gives the answers from earlier runs, and a function that keeps a new one.
Keeper = Callable[
    [str, Launcher, UnmutatedRun], AbstractContextManager[tuple[Known, Callable[[Answer], None]]]
]


def keep_nothing(*_: object) -> AbstractContextManager[tuple[Known, Callable[[Answer], None]]]:
    return nullcontext(({}, lambda answer: None))


class KeptAnswers:
    def __init__(self, store: Store, inputs: Inputs, reads: Reads) -> None:
        self._store, self._inputs, self._reads = store, inputs, reads

    @contextmanager
    def of_phase(
        self, phase: str, launcher: Launcher, unmutated: UnmutatedRun
    ) -> Iterator[tuple[Known, Callable[[Answer], None]]]:
        """A `Keeper`."""
        outside, scratch = launcher.outside, Path(launcher.copy.mirror).parents[1]
        version = digest(
            phase,
            self._inputs.everything(Watched((), ())),
            (repr(outside.setting), unmutated.collected.ids, list(self._inputs.plan.sources)),
        )
        known: Known = {}
        for number in itertools.count():
            if not (part := self._store.get("unmutated", f"{version} {number}", version, _Part)):
                break
            if part.inputs == self._inputs.everything(part.watched):
                known |= _restored(part, unmutated, scratch)
        new, lock, saved_at = list[Answer](), threading.Lock(), time.monotonic()

        def save() -> None:
            nonlocal number, saved_at
            answers = [kept for answer in new if (kept := _kept(answer, scratch))]
            # What the guard has learnt of files outside the copy would be lost.
            if answers and not outside.logs:
                usages = [unmutated.collected.usage, *(k.usage for k in answers if k.recorded)]
                watched = Watched.of(self._inputs.plan, usages, unmutated.mirror)
                part = _Part(answers, unmutated.mirror, watched, self._inputs.everything(watched))
                self._reads.save(outside.read)
                with suppress(UnicodeEncodeError):  # a path that is no text
                    self._store.put("unmutated", f"{version} {number}", version, part)
                    number += 1
            new.clear()
            saved_at = time.monotonic()

        def keep(answer: Answer) -> None:
            with lock:
                new.append(answer)
                if time.monotonic() > saved_at + _SECONDS_BETWEEN_SAVES:
                    save()

        try:
            yield known, keep
        finally:
            save()

    def discard(self) -> None:
        self._store.keep_latest("unmutated", 0)


def _kept(answer: Answer, scratch: Path) -> _Kept | None:
    reply, position = answer.reply, answer.prop.position or 0
    has_died = reply.details is None or reply.result.outcome == "timeout"
    if has_died or answer.shared or reply.stopped or not reply.usage:
        return None
    recorded = reply.details if isinstance(reply.details, Recorded) else None
    examples = _file(scratch, position).read_bytes() if recorded and recorded.digest else b""
    if bytes(scratch) in examples:  # the next run's copy will be elsewhere
        return None
    hits, state = f"{reply.hits:x}", (reply.left_state, reply.found_state)
    return _Kept(
        position, *reply.result[:2], recorded, examples, hits, reply.usage, *state, answer.alone
    )


def _restored(part: _Part, unmutated: UnmutatedRun, scratch: Path) -> Known:
    def moved(paths: frozenset[str]) -> frozenset[str]:
        return frozenset(path.replace(part.mirror, unmutated.mirror) for path in paths)

    known = {}
    for kept in part.answers:
        if kept.examples:
            _file(scratch, kept.position).write_bytes(kept.examples)
        usage, prop = kept.usage, unmutated.tests[kept.position]
        usage = usage._replace(
            files=moved(usage.files),
            modules=moved(usage.modules),
            folders=moved(usage.folders),
            checked=moved(usage.checked),
        )
        hits, state = int(kept.hits, 16), (kept.left_state, kept.found_state)
        reply = Reply(Result(kept.outcome, kept.failure), kept.recorded, hits, usage, *state)
        known[prop] = Answer(prop, reply, kept.alone)
    return known


def _file(scratch: Path, position: int) -> Path:
    return scratch / f"{RECORDING_PREFIX}{position}"
