"""What each solver's own library says its settings are, after it has loaded a settings file."""

import ctypes

from paceline.solvers.cadical import Cadical
from paceline.solvers.scip import Scip


def highs(path, names):
    import highspy

    model = highspy.Highs()
    assert model.readOptions(str(path)) == highspy.HighsStatus.kOk
    return {name: model.getOptionValue(name)[1] for name in names}


def scip(path, names=None):
    import pyscipopt

    model = pyscipopt.Model()
    model.readParams(str(path))
    values = model.getParams()
    for name, key in ("branching", "priority"), ("nodeselection", "stdpriority"):
        rules = [n for n in values if n.startswith(f"{name}/") and n.endswith(f"/{key}")]
        values[name] = max(rules, key=values.get).split("/")[1]
    return {name: values[name] for name in names or values if name in values}


def scip_as_configured(config):
    solver = Scip()
    model = solver.library().Model()
    solver._configure(model, solver.changes(config))
    return model.getParams()


def cplex(path, names):
    import cplex

    model = cplex.Cplex()
    model.parameters.read_file(str(path))
    values = {repr(p).removeprefix("parameters."): v for p, v in model.parameters.get_all()}
    return {name: values[name] for name in names}


def gurobi(path, names):
    import gurobipy

    with gurobipy.Env() as environment, gurobipy.Model(env=environment) as model:
        model.read(str(path))
        return {name: model.getParamInfo(name)[2] for name in names}


def cpsat(path, names):
    from google.protobuf import text_format
    from ortools.sat.sat_parameters_pb2 import SatParameters

    parameters = text_format.Parse(path.read_text(), SatParameters())
    values = {name: getattr(parameters, name) for name in names}
    for name, value in values.items():
        if enum := parameters.DESCRIPTOR.fields_by_name[name].enum_type:
            values[name] = enum.values_by_number[value].name
    return values


def cadical(path, names):
    solver = Cadical()
    engine = solver.library().Cadical300()
    engine.configure({"factor": solver.option("factor").default})
    pointer = solver.pointer(engine)
    take = solver.function("_ZN10CaDiCaL3006Solver15set_long_optionEPKc")
    take.restype = ctypes.c_bool
    assert all(take(pointer, word) for word in path.read_bytes().split())
    get = solver.function("_ZN10CaDiCaL3006Solver3getEPKc")
    return {name: get(pointer, name.encode()) for name in names}
