"""What every policy must do."""

import json

import pytest

from paceline.policies.base import Rules
from paceline.policies.registry import POLICIES, load_policy
from paceline.records import Ending, Entry, config_key
from paceline.space import Categorical, Space
from tests.policies.races import PARAMETERS, SPACE, SWITCH, drive, race, seconds, stored

pytestmark = pytest.mark.parametrize("name", [*POLICIES, "react:start=cold"])


def make(name, space=SPACE, cores=4, **rules):
    return load_policy(name)(Rules(space, cores, **rules))


@pytest.mark.parametrize(("cores", "threads"), [(1, 1), (2, 1), (7, 2), (64, 1)])
def test_entries_are_valid_distinct_and_fill_the_cores(name, cores, threads):
    for entries in drive(make(name, cores=cores, threads=threads), 12):
        assert [entry.threads for entry in entries] == [threads] * (cores // threads)
        assert all(SPACE.is_valid(entry.config) and 0 <= entry.seed < 2**30 for entry in entries)
        assert len({(config_key(entry.config), entry.seed) for entry in entries}) == len(entries)


def test_the_same_seed_gives_the_same_races_and_another_seed_others(name):
    first, again, other = (drive(make(name, seed=seed), 20) for seed in (1, 1, 2))
    assert first == again
    assert first != other


def test_a_restored_policy_goes_on_exactly_where_it_stopped(name):
    policy, restored = make(name), make(name)
    drive(policy, 35)
    restored.restore(stored(policy))
    assert restored.champion == policy.champion
    assert drive(restored, 25) == drive(policy, 25)


def test_state_does_not_grow_with_history(name):
    policy = make(name)
    drive(policy, 300)
    size = len(json.dumps(policy.state()))
    drive(policy, 600)
    assert len(json.dumps(policy.state())) < 1.5 * size


def test_what_is_learned_beats_the_defaults(name):
    policy = make(name)
    drive(policy, 150)
    assert (seconds(policy.champion) < seconds(SPACE.default)) == (name != "seeds")


@pytest.mark.parametrize("space", [SWITCH, Space([])], ids=["one boolean", "no parameter"])
def test_seeds_fill_the_cores_when_a_small_space_runs_out(name, space):
    policy = make(name, space, cores=8)
    for _ in range(25):
        entries = policy.pick({})
        assert len({(config_key(entry.config), entry.seed) for entry in entries}) == 8
        policy.learn(race(entries, 0))


def test_a_void_config_stays_barred_after_a_restart_but_the_defaults_never_are(name):
    policy, restored = make(name, SWITCH), make(name, SWITCH)
    entries = [Entry({"switch": True}, 0), Entry({"switch": False}, 0)]
    policy.learn(race(entries, endings={0: Ending.VOID, 1: Ending.VOID}))
    restored.restore(stored(policy))
    for survivor in (policy, restored) * 25:
        entries = survivor.pick({})
        assert [entry.config for entry in entries] == [SWITCH.default] * 4
        survivor.learn(race(entries, 0))


@pytest.mark.parametrize("ending", [Ending.STOPPED, Ending.FAILED, Ending.LOST])
def test_a_race_without_a_result_makes_no_new_champion(name, ending):
    policy = make(name)
    champion = policy.champion
    for _ in range(25):
        policy.learn(race(policy.pick({}), endings=dict.fromkeys(range(1, 4), ending)))
    assert policy.champion == champion


def test_a_champion_does_not_lose_by_losing_its_machine(name):
    policy = make(name, cores=2)
    for _ in range(40):
        policy.learn(race(policy.pick({}), 0))
    champion = policy.champion
    for _ in range(25):
        policy.learn(race(policy.pick({}), 1, endings={0: Ending.LOST}))
    assert policy.champion == champion


def test_races_may_come_in_any_order_and_hold_runs_that_were_not_picked(name):
    policy = make(name)
    stranger = Entry(SPACE.default | {"depth": 99}, 7)
    for entries in reversed([policy.pick({}) for _ in range(30)]):
        policy.learn(race([*entries, stranger], 4))
    assert [SPACE.is_valid(entry.config) for entry in policy.pick({})] == [True] * 4


def test_what_still_applies_is_kept_when_the_space_is_edited(name):
    policy = make(name)
    drive(policy, 100)
    edited = Space([PARAMETERS[0], PARAMETERS[2], Categorical("new", ("x", "y"), "x")])
    restored = make(name, edited)
    restored.restore(stored(policy))
    kept = {key: value for key, value in policy.champion.items() if key != "depth"}
    assert restored.champion == kept | {"new": "x"}
    assert all(edited.is_valid(entry.config) for pick in drive(restored, 15) for entry in pick)


@pytest.mark.parametrize("cores", [1, 9])
def test_the_champion_is_kept_when_the_cores_change(name, cores):
    policy, restored = make(name), make(name, cores=cores)
    drive(policy, 60)
    restored.restore(stored(policy))
    assert restored.champion == policy.champion
    assert len(restored.pick({})) == cores
