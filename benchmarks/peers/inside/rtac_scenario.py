"""rtac's ReACTR with its own settings, and the solver's defaults in its pool."""

import random
import sys

import numpy as np
from rtac.utils.read_io import read_args


def scenario_for(settings):
    random.seed(settings["seed"])
    np.random.seed(settings["seed"])
    sys.argv = ["rtac", "--ac", "1", "--param_file", "space.pcs", "--pws"]
    scenario = read_args()
    scenario.number_cores, scenario.timeout = settings["cores"], settings["limit"]
    scenario.keeptop = min(2, settings["cores"] - 1)
    scenario.config_space.seed(settings["seed"])
    return scenario
