"""SMAC3 as it configures algorithms, with adaptive capping. The benchmark makes its runs."""

import pipe
from ConfigSpace.read_and_write import pcs_new
from smac import AlgorithmConfigurationFacade, Scenario
from smac.runhistory import TrialValue
from smac.runhistory.enumerations import StatusType

settings = pipe.receive()
with open("space.pcs") as file:  # noqa: PTH123
    space = pcs_new.read(file)
names = [str(place) for place in range(settings["instances"])]
scenario = Scenario(
    space,
    deterministic=True,
    instances=names,
    instance_features={name: [float(name)] for name in names},
    n_trials=100_000,
    seed=settings["seed"],
    adaptive_capping=True,
    adaptive_capping_slackfactor=1.3,
    runtime_cutoff=settings["limit"] * len(names),  # SMAC takes it as a sum over instances
)
smac = AlgorithmConfigurationFacade(
    scenario, lambda config, instance, seed, cutoff=None: 0.0, logging_level=False, overwrite=True
)
spent = 0.0
while spent < settings["budget"]:
    trial = smac.ask()
    cap = min(settings["limit"], (trial.additional_info or {}).get("cutoff", settings["limit"]))
    pipe.send({"config": dict(trial.config), "instance": int(trial.instance), "cap": max(cap, 0)})
    seconds, solved = pipe.receive()
    spent += seconds
    # A capped run would have taken longer, and must not tie with the incumbent that capped it.
    cost = seconds if solved else 2 * cap + 1e-3
    smac.tell(trial, TrialValue(cost, seconds, status=StatusType.SUCCESS), save=False)
pipe.send({"incumbent": dict(smac.intensifier.get_incumbent()), "spent": spent})
