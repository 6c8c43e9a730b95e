"""Between a stream's policy and experience: gathers advice, and hands on what was learned."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from paceline.errors import StoreError
from paceline.lineup import Lineup
from paceline.policies.advice import Advice, Teachable
from paceline.policies.base import Policy
from paceline.store import Store, StreamRow
from paceline.transfer.archive import Example
from paceline.transfer.experience import STREAM, Experience, Known, example_of


def stored_experience(store: Store, solvers: Collection[str] | None = None) -> Iterator[Known]:
    """What the store's streams, tunings and imports teach, for these solvers or for all."""
    lessons = [Known(*lesson) for lesson in store.lessons(Example, solvers)]
    yield from lessons
    taught = {known.example.source for known in lessons if known.origin == STREAM}
    for stream in store.streams():
        wanted = solvers is None or stream.solver in solvers
        if wanted and stream.champion and stream.name not in taught:
            yield Known(stream.solver, STREAM, _champion_alone(store, stream))


def _champion_alone(store: Store, stream: StreamRow) -> Example:
    """For a tuning, or a policy without a model, the champion is all that there is to teach."""
    features = store.latest_features(stream.name)
    return Example(stream.name, stream.name, features, stream.champion, version=stream.version)


def gather(store: Store | None, solvers: Collection[str], but: str | None = None) -> Experience:
    """The shipped experience and the store's, apart from that of the stream named `but`."""
    known = list(Experience.shipped(solvers).known)
    if store is not None:
        with suppress(StoreError):  # the ledger says so, once
            for each in stored_experience(store, solvers):
                if (each.origin, each.example.source) != (STREAM, but):
                    known.append(each)
    return Experience(known)


def advice_for(lineup: Lineup, experience: Experience, features: Mapping[str, float]) -> Advice:
    """For several solvers, each one's own experience counts too."""
    advice = experience.advise(lineup.name, lineup.space, features)
    if len(lineup.members) == 1:
        return advice
    configs, effects = list(advice.configs), list(advice.effects)
    for name, member in lineup.members.items():
        own = experience.advise(name, member.space, features)
        configs += [lineup.join(name, config) for config in own.configs]
        effects += [
            (weight, [(f"{name}.{parameter}", value, size) for parameter, value, size in found])
            for weight, found in own.effects
        ]
    return replace(advice, configs=configs, effects=effects)


class Coach:
    """Advises the policy before its first race, and stores its lesson now and then."""

    def __init__(
        self,
        store: Store | None,
        name: str,
        lineup: Lineup,
        policy: Policy,
        given: bool | Experience,
    ) -> None:
        self._name, self._lineup = name, lineup
        self._pupil = policy if isinstance(policy, Teachable) else None
        if given is True and self._pupil is not None:
            given = gather(store, {lineup.name, *lineup.members}, but=name)
        self._experience = given if isinstance(given, Experience) else None
        self._new_races = 0

    def prepare(self, features: Mapping[str, float]) -> None:
        if self._experience is not None and self._pupil is not None:
            self._pupil.advise(advice_for(self._lineup, self._experience, features))
            self._experience = None

    def count_race(self) -> None:
        self._new_races += 1

    def hand_on(self, store: Store, writes: int, at_close: bool = False) -> None:
        """A lesson costs a fit of the model, so it is taken at ever longer intervals.

        `writes` counts those of the whole stream, which may come from many short calls.
        """
        interval = min(max(16, 1 << (writes // 4).bit_length()), 256)
        is_due = 8 * self._new_races >= writes if at_close else writes % interval == 0
        if not (is_due and self._new_races) or self._pupil is None:
            return
        self._new_races = 0
        lesson = self._pupil.lesson()
        if lesson is not None:
            example = example_of(self._name, lesson, self._lineup.version)
            with suppress(StoreError):  # the ledger says so, once
                store.put_lesson(self._lineup.name, STREAM, self._name, example)
