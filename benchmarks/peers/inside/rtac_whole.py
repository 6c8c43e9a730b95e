"""rtac as shipped, with a wrapper that starts one solver process a run, as it expects."""

import json
import subprocess
import time

import pipe
from rtac.rtac import rtac_factory
from rtac.wrapper.abstract_wrapper import AbstractWrapper
from rtac_scenario import scenario_for

settings = pipe.receive()


class Wrapper(AbstractWrapper):
    def translate_config(self, config):
        return json.dumps(dict(config.conf), default=lambda scalar: scalar.item())

    def start(self, params, timelimit, instance):
        command = [*settings["command"], instance, params]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, cwd=settings["folder"])
        return process, time.process_time_ns()

    def check_if_solved(self, ta_output, nnr, proc):
        if ta_output and ta_output.startswith(b"SOLVED "):
            return 0.0, float(ta_output.split()[1]), 1
        return None


scenario = scenario_for(settings)
scenario.wrapper, scenario.wrapper_name = "__main__", "Wrapper"
rtac = rtac_factory(scenario)
while True:
    instance, started = pipe.receive(), time.monotonic()
    rtac.solve_instance(instance)
    pipe.send(time.monotonic() - started)
