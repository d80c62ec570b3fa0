"""Records more examples of the generated properties, once, for explanations and for odds."""

from contextlib import closing

from mutator.trial import StartedTrial
from mutator.trial.programs import Programs
from mutator.trial.properties import RecordedProperty
from mutator.trial.record import probed_original, record_more
from mutator.wire.messages import Learn


class MoreExamples:
    def __init__(self, trial: StartedTrial, effort: int) -> None:
        self._trial, self._effort = trial, effort
        self.enough_catches = 2 * effort  # to know a share within about a quarter, by default
        self.tries_of_a_pass = 10 * effort  # of a generated mutant, which has many passes
        self._more: dict[RecordedProperty, RecordedProperty] = {}

    def of(self, properties: list[RecordedProperty]) -> list[RecordedProperty]:
        """Those of the properties that generate examples, each with its new ones."""
        trial, generated = self._trial, [prop for prop in properties if prop.has_examples]
        if new := [prop for prop in generated if prop not in self._more]:
            trial.progress.say(f"Generating {self._effort} times the usual examples.")
            pending = iter(new)

            def record(programs: Programs) -> None:
                with closing(probed_original(programs.launcher, trial.unmutated)) as probed:
                    probed.goes_on_after_stops = True
                    for prop in pending:
                        program = programs.plain_original() if prop.handling.plain else probed
                        self._more[prop] = record_more(program, prop, self._effort, trial.sites)

            trial.workers.each(record)
            learn = Learn(tuple(self._more[prop].recording for prop in new))
            trial.workers.each(lambda programs: programs.original.supply.learn(learn))
        return [self._more[prop] for prop in generated if not self._more[prop].unusable]
