"""rtac's policy without its processes, called in the order of its own tournament manager."""

import sys
from types import SimpleNamespace

import pipe
from rtac.ac_functionalities.result_processing import processing_factory
from rtac_scenario import scenario_for

UNSOLVED = sys.float_info.max * 1e-100  # rtac's marker

scenario = scenario_for(pipe.receive())
policy = processing_factory(scenario, SimpleNamespace(general_log=lambda message: None))
while True:
    contenders = list(policy.get_contender_dict().values())
    pipe.send([dict(contender.conf) for contender in contenders])
    winner, seconds = pipe.receive()
    won = [place == winner for place in range(len(contenders))]
    tournament = SimpleNamespace(
        ta_res=[1.0 if has_won else UNSOLVED for has_won in won],
        ta_res_time=[seconds if has_won else scenario.timeout for has_won in won],
        winner=SimpleNamespace(value=0 if winner is None else contenders[winner].id),
    )
    policy.process_tourn(tournament, None)
    policy.tourn_nr += 1
