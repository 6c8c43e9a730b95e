"""The settings in an irace scenario file. Its R assignments are parsed, never executed."""

import re
from pathlib import Path
from typing import Annotated, Literal

import msgspec

from paceline.errors import UsageError
from paceline.ledger import log
from paceline.space.irace import DIGITS
from paceline.space.lines import read_lines
from paceline.space.parameters import as_number

_ASSIGNMENT = re.compile(r"""([\w.]++)\s*+(?:=|<-)\s*+("[^"]*+"|'[^']*+'|[\w.+-]++)\s*+;?""")
_TRUTHS = {"TRUE": 1, "T": 1, "FALSE": 0, "F": 0}
_UNSET = ("NA", "NULL", '""', "''")
# These change how irace reports or searches, and not what a run is.
_IGNORED = {
    *("blockSize", "boundAsTimeout", "boundType", "budgetEstimation", "cappingAfterFirstTest"),
    *("cappingType", "debugLevel", "eachTest", "elitist", "elitistLimit", "elitistNewInstances"),
    *("loadBalancing", "logFile", "minExperiments", "minMeasurableTime", "minNbSurvival", "mu"),
    *("nbConfigurations", "nbExperimentsPerIteration", "nbIterations", "postselection", "quiet"),
    *("recoveryFile", "sampleInstances", "softRestart", "softRestartThreshold"),
    *("targetRunnerRetries", "testIterationElites", "testNbElites"),
}
_UNSUPPORTED = {
    *("aclib", "batchmode", "mpi", "repairConfiguration", "targetEvaluator"),
    *("targetRunnerData", "targetRunnerParallel"),
}


Count = Annotated[int, msgspec.Meta(ge=0)]
Amount = Annotated[float, msgspec.Meta(ge=0)]
TestType = Literal[
    "", "f-test", "friedman",
    "t-test", "t.none", "t-test-bonferroni", "t.bonferroni", "t-test-holm", "t.holm",
]  # fmt: skip


class Settings(msgspec.Struct, rename="camel"):
    """With irace's defaults."""

    parameter_file: str = "parameters.txt"
    forbidden_file: str = ""
    configurations_file: str = ""
    digits: Count = DIGITS
    train_instances_dir: str = ""
    train_instances_file: str = ""
    test_instances_dir: str = ""
    test_instances_file: str = ""
    exec_dir: str = ""
    target_runner: str = "target-runner"
    target_runner_launcher: str = ""
    target_cmdline: str = (
        "{configurationID} {instanceID} {seed} {instance} {bound} {targetRunnerArgs}"
    )
    target_runner_timeout: Amount = 0
    max_experiments: Count = 0
    max_time: Amount = 0
    parallel: Count = 0
    seed: Count = 0
    deterministic: bool = False
    test_type: TestType = ""
    first_test: Annotated[int, msgspec.Meta(ge=2)] = 5
    confidence: Annotated[float, msgspec.Meta(gt=0, lt=1)] = 0.95
    capping: bool | None = None
    bound_max: Amount = 0
    bound_digits: Annotated[int, msgspec.Meta(ge=0, le=15)] = 0
    bound_par: Annotated[float, msgspec.Meta(ge=1)] = 1


def read_settings(path: Path) -> Settings:
    values: dict[str, object] = {}
    ignored = []
    for place, text in read_lines(path):
        if not (match := _ASSIGNMENT.fullmatch(text)):
            raise UsageError(
                f"{place}cannot read '{text}'; R code is not run, so write  name = value"
                "  with a number or a quoted text"
            )
        key, word = match.groups()
        if key not in (*Settings.__struct_encode_fields__, *_IGNORED, *_UNSUPPORTED):
            raise UsageError(f"{place}'{key}' is not a setting of irace that paceline knows")
        if word in _UNSET or (key in _UNSUPPORTED and not _value(word, place)):
            continue
        if key in _UNSUPPORTED:
            raise UsageError(f"{place}'{key}' is not supported")
        if key in _IGNORED:
            ignored.append(key)
            continue
        values[key] = _value(word.lower() if key == "testType" else word, place)
        try:
            msgspec.convert({key: values[key]}, Settings, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"{place}{error}".replace("`$.", "`")) from None
    if ignored:
        log.warning("%s: these settings have no effect here: %s.", path, ", ".join(ignored))
    return msgspec.convert(values, Settings, strict=False)


def _value(word: str, place: str) -> object:
    if word[0] in "\"'":
        return word[1:-1]
    if (number := _TRUTHS.get(word, as_number(word.removesuffix("L")))) is None:
        raise UsageError(f"{place}R code is not run, so {word} must be a number or in quotes")
    return number
