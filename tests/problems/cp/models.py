"""One small model for each kind of constraint. These need a process that holds no HiGHS."""

from pathlib import Path

from paceline import Stream
from paceline.problems.cp import CpReader


def spans(m, x, b):
    return [
        m.new_optional_interval_var(x[0], x[1], x[2], b[0], ""),
        m.new_fixed_size_interval_var(x[1], 1, ""),
        m.new_fixed_size_interval_var(0, 2, ""),
    ]


def boxes(m, x, b):
    across = [m.new_optional_fixed_size_interval_var(x[i], i + 1, b[i], "") for i in (0, 1)]
    up = [m.new_optional_fixed_size_interval_var(y, 2, b[i], "") for i, y in enumerate((x[2], 0))]
    m.add_no_overlap_2d(across, up)


def graph(b):
    arcs = (0, 1), (1, 0), (1, 2), (2, 1), (2, 0), (0, 2), (1, 1), (2, 2), (0, 0)
    return [(*arc, literal) for arc, literal in zip(arcs, b, strict=True)]


# For each kind: how many integers in [-2, 2] and how many Booleans, and the constraint on them.
KINDS = {
    "bool_or": (0, 3, lambda m, x, b: m.add_bool_or(b[0], ~b[1]).only_enforce_if(~b[2])),
    "bool_and": (0, 3, lambda m, x, b: m.add_bool_and(b[0], ~b[1]).only_enforce_if(b[2])),
    "at_most_one": (0, 3, lambda m, x, b: m.add_at_most_one(b)),
    "exactly_one": (0, 3, lambda m, x, b: m.add_exactly_one(b)),
    "bool_xor": (0, 3, lambda m, x, b: m.add_bool_xor(b)),
    "linear": (2, 1, lambda m, x, b: m.add(2 * x[0] - x[1] != 1).only_enforce_if(b[0])),
    "int_prod": (3, 0, lambda m, x, b: m.add_multiplication_equality(x[0], x[1], x[2] + 1)),
    "int_div": (3, 0, lambda m, x, b: m.add_division_equality(x[0], 3 * x[1], x[2] - 3)),
    "int_mod": (3, 0, lambda m, x, b: m.add_modulo_equality(x[0], 3 * x[1], x[2] + 3)),
    "lin_max": (3, 0, lambda m, x, b: m.add_max_equality(x[0], x[1], -x[2])),
    "all_diff": (3, 0, lambda m, x, b: m.add_all_different(x[0], x[1], x[2] + 1)),
    "element": (3, 0, lambda m, x, b: m.add_element(x[0], [1, x[1]], x[2])),
    "table": (2, 0, lambda m, x, b: m.add_forbidden_assignments(x, [(0, 1), (2, -1)])),
    "automaton": (
        3,
        0,
        lambda m, x, b: m.add_automaton(x, 0, [1], [(0, 2, 1), (1, 0, 1), (1, 1, 0)]),
    ),
    "inverse": (4, 0, lambda m, x, b: m.add_inverse(x[:2], x[2:])),
    "circuit": (0, 9, lambda m, x, b: m.add_circuit(graph(b))),
    "routes": (0, 8, lambda m, x, b: m.add_multiple_circuit(graph([*b, None])[:-1])),
    "reservoir": (
        3,
        3,
        lambda m, x, b: m.add_reservoir_constraint_with_active(x, [2, -1, 1], b, 0, 2),
    ),
    "interval": (3, 1, spans),
    "no_overlap": (3, 1, lambda m, x, b: m.add_no_overlap(spans(m, x, b))),
    "cumulative": (4, 1, lambda m, x, b: m.add_cumulative(spans(m, x, b), [2, 1, 1], x[3] + 2)),
    "no_overlap_2d": (3, 2, boxes),
}


def with_solutions(kind):
    """The model, and every solution that CP-SAT finds for it."""
    from ortools.sat.python import cp_model

    integers, booleans, constrain = KINDS[kind]
    model, solver = cp_model.CpModel(), cp_model.CpSolver()
    x = [model.new_int_var(-2, 2, "") for _ in range(integers)]
    constrain(model, x, [model.new_bool_var("") for _ in range(booleans)])
    solutions = set()

    class Collect(cp_model.CpSolverSolutionCallback):
        def on_solution_callback(self):
            solutions.add(tuple(self.response_proto.solution))

    solver.parameters.enumerate_all_solutions = True
    assert solver.solve(model, Collect()) == cp_model.OPTIMAL, model.validate()
    return CpReader().convert(model), solutions


def race_in_memory_and_from_files(folder):
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    x, y = (model.new_int_var(0, 5, name) for name in "xy")
    model.add_all_different(x, y)
    model.maximize(2 * x + y + 10)
    paths = [Path(folder, name) for name in ("model.pb", "model.pb.txt")]
    for path in paths:
        model.export_to_file(str(path))
    with Stream("cpsat", cores=2, store=Path(folder, "store.sqlite")) as stream:
        answers = [stream.solve(source) for source in (model, *paths)]
    return [(a.status, a.objective, dict(a.values), a.checked) for a in answers]
