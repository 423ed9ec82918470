"""An integer program, which HiGHS solves. HiGHS is imported when it is first needed."""

import atexit
import threading
from collections.abc import Mapping, Sequence
from math import ceil, gcd, inf, isfinite
from typing import Any, NamedTuple, TypeAlias

from .control import SearchControl

Terms: TypeAlias = Mapping[int, int]
"""A sum of variables: the factor of each, by its number."""

_Row: TypeAlias = tuple[Terms, float, float]
_Result: TypeAlias = tuple[list[int] | None, int, bool]
"""The best values found, a bound, and whether the solver finished."""

_TOLERANCE = 1e-3
_FIRST_VARIABLES = 400
_SECONDS_TO_STOP = 10
# For each run of HiGHS that is under way: an event that is set at its end, and its control.
_running: dict[threading.Event, SearchControl] = {}


@atexit.register
def _stop_solvers() -> None:
    """Stop HiGHS on every thread, since the process aborts if it ends while HiGHS runs."""
    for ended, control in _running.copy().items():
        control.cancel()
        ended.wait(_SECONDS_TO_STOP)


class SolverResult(NamedTuple):
    """The best `values` found, if any, and for each objective a `bound` that no solution beats.

    If `finished`, the values are the best, or else it is proved that there are none.
    """

    values: list[int] | None
    bound: tuple[int, ...]
    finished: bool


class Program:
    """Variables that are whole numbers from 0, and linear constraints on them."""

    def __init__(self) -> None:
        self._uppers: list[int] = []
        self._rows: list[_Row] = []

    def __len__(self) -> int:
        return len(self._uppers)

    def variable(self, upper: int = 1) -> int:
        """Add a variable, and return its number."""
        self._uppers.append(upper)
        return len(self._uppers) - 1

    def at_most(self, terms: Terms, limit: int) -> None:
        self._rows.append((terms, -inf, limit))

    def at_least(self, terms: Terms, limit: int) -> None:
        self._rows.append((terms, limit, inf))

    def equal(self, terms: Terms, value: int) -> None:
        self._rows.append((terms, value, value))

    def minimise(
        self, objectives: Sequence[Terms], control: SearchControl, floor: Sequence[int] = ()
    ) -> SolverResult:
        """Minimise the first objective, then among its best solutions the second, and so on.

        No factor of an objective may be negative. `floor` is a bound that is known already, at
        which the solver can stop.
        """
        rows, values, bound = list(self._rows), None, list[int]()
        for stage, objective in enumerate(objectives):
            known = floor[stage] if floor and list(floor[:stage]) == bound else 0
            values, least, finished = self._solve(rows, objective, known, values, control)
            bound.append(least)
            if values is None or not finished:
                return SolverResult(
                    values, (*bound, *[0] * (len(objectives) - len(bound))), finished
                )
            rows.append((objective, least, least))
        return SolverResult(values, tuple(bound), True)

    def _solve(
        self,
        rows: Sequence[_Row],
        objective: Terms,
        floor: int,
        start: list[int] | None,
        control: SearchControl,
    ) -> _Result:
        if not self._uppers:
            return [] if all(low <= 0 <= high for _, low, high in rows) else None, 0, True
        if start is not None and _value(objective, start) <= floor:
            return start, _value(objective, start), True
        if control.should_stop():
            return start, floor, False
        unit = gcd(*objective.values()) or 1
        costs = {at: factor // unit for at, factor in objective.items()}
        model = _Model(self._uppers, rows, costs, control)
        values, least, finished = model.solve(ceil(floor / unit), start)
        return values, least * unit, finished


class _Model:
    """A program with one objective, as HiGHS takes it."""

    def __init__(
        self, uppers: list[int], rows: Sequence[_Row], costs: Terms, control: SearchControl
    ) -> None:
        self._uppers, self._rows, self._costs, self._control = uppers, rows, costs, control

    def solve(self, floor: int, start: list[int] | None) -> _Result:
        """Solve a large program on few of its variables first, and on more only if need be.

        The answer in fractions says for each variable how much a solution that uses it costs at
        least. So those that are left out can be shown to be of no use.
        """
        import highspy

        every = range(len(self._uppers))
        if len(every) <= 4 * _FIRST_VARIABLES:
            return self._solve_for(every, floor, start)
        solver = self._run(self._load(every, whole_numbers=False))
        if (status := solver.getModelStatus()) != highspy.HighsModelStatus.kOptimal:
            return start, floor, status == highspy.HighsModelStatus.kInfeasible and start is None
        lowest, relaxed = solver.getInfo().objective_function_value, solver.getSolution()
        extra, fractions = relaxed.col_dual, relaxed.col_value
        floor, size = max(floor, _round_up(lowest)), _FIRST_VARIABLES
        ranked = sorted(every, key=lambda at: (not fractions[at], extra[at]))
        size += sum(map(bool, fractions))
        while True:
            chosen = sorted({*ranked[:size], *(at for at in every if start and start[at])})
            values, least, finished = self._solve_for(chosen, floor, start)
            if size >= len(ranked):
                return values, least, finished
            with_others = _round_up(lowest + max(extra[ranked[size]], 0))
            none_here = values is None and finished
            floor, start = max(floor, with_others if none_here else min(least, with_others)), values
            if not finished or (values is not None and least <= floor):
                return values, min(least, floor), finished
            size *= 3

    def _solve_for(self, chosen: Sequence[int], floor: int, start: list[int] | None) -> _Result:
        """Solve with all but the `chosen` variables at 0."""
        import highspy

        solver = self._load(chosen, whole_numbers=True)
        solver.setOptionValue("objective_target", floor + _TOLERANCE)
        if start is not None:
            solver.setSolution(len(chosen), list(range(len(chosen))), [start[at] for at in chosen])
        status, info = self._run(solver).getModelStatus(), solver.getInfo()
        if status == highspy.HighsModelStatus.kInfeasible:
            return start, floor, start is None
        values, least = start, floor
        if info.primal_solution_status == highspy.kSolutionStatusFeasible:
            values = [0] * len(self._uppers)
            for at, value in zip(chosen, solver.getSolution().col_value, strict=True):
                values[at] = round(value)
        if isfinite(info.mip_dual_bound):
            least = max(least, _round_up(info.mip_dual_bound))
        if values is not None:
            reached = _value(self._costs, values)
            if status == highspy.HighsModelStatus.kOptimal or reached <= least:
                return values, reached, True
        return values, least, False

    def _run(self, solver: Any) -> Any:
        def poll(event: Any) -> None:
            event.interrupt(self._control.should_stop())

        solver.setOptionValue("time_limit", self._control.seconds_left)
        solver.cbMipInterrupt.subscribe(poll)
        solver.cbSimplexInterrupt.subscribe(poll)
        _running[ended := threading.Event()] = self._control
        try:
            solver.run()
        finally:
            del _running[ended]
            ended.set()
        self._control.should_stop()
        return solver

    def _load(self, chosen: Sequence[int], whole_numbers: bool) -> Any:
        import highspy

        model, position = highspy.HighsLp(), {at: n for n, at in enumerate(chosen)}
        model.num_col_, model.num_row_ = len(chosen), len(self._rows)
        model.col_cost_ = [self._costs.get(at, 0) for at in chosen]
        model.col_lower_ = [0.0] * len(chosen)
        model.col_upper_ = [float(self._uppers[at]) for at in chosen]
        if whole_numbers:
            model.integrality_ = [highspy.HighsVarType.kInteger] * len(chosen)
        starts, columns, factors, lowers, uppers = [0], list[int](), list[float](), [], []
        for terms, low, high in self._rows:
            used = {position[at]: n for at, n in terms.items() if n and at in position}
            unit = gcd(*used.values()) or 1
            columns += used
            factors += (factor // unit for factor in used.values())
            starts.append(len(columns))
            lowers.append(low / unit)
            uppers.append(high / unit)
        model.row_lower_, model.row_upper_ = lowers, uppers
        matrix = model.a_matrix_
        matrix.format_ = highspy.MatrixFormat.kRowwise
        matrix.start_, matrix.index_, matrix.value_ = starts, columns, factors
        solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        for name, value in {"output_flag": False, "threads": 1, "mip_rel_gap": 0.0}.items():
            solver.setOptionValue(name, value)
        solver.passModel(model)
        return solver


def _round_up(bound: float) -> int:
    return ceil(bound - _TOLERANCE)


def _value(terms: Terms, values: Sequence[int]) -> int:
    return sum(factor * values[at] for at, factor in terms.items())
