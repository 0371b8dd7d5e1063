"""The modelled time of the forms that take more than a plain scatter: their launches only."""

import functools
from collections.abc import Callable

from torch import Tensor

import ascend_scatter
from ascend_scatter import torch_scatter
from ascend_scatter._tools.workloads import Workload, modelled_us
from ceiling import ceiling_us

MOST_RATIO_WITH_POSITIONS = 1.5

Form = Callable[[Tensor, Tensor, Tensor], object]


def _run(form: Form, workload: Workload) -> tuple[float, str]:
    operands = workload.make_operands()
    with ascend_scatter.simulate(checks=False) as simulation:
        form(*operands)
    return modelled_us(simulation.launches), simulation.launches[-1].strategy


def _rows(count: int, width: int, groups: int, dtype: str, spread: str = "uniform") -> Workload:
    shape = (groups, width) if width > 1 else (groups,)
    return Workload(shape, (count,), dtype, "int64", "max", spread, 0, rows=width > 1)


def _by_coordinates(x: Tensor, index: Tensor, src: Tensor, padding: int) -> None:
    matrix = x.new_zeros(len(x) // 500, 500 + padding)[:, :500]
    ascend_scatter.index_put_(matrix, (index // 500, index % 500), src, True)


def _segments(x: Tensor, index: Tensor, src: Tensor) -> None:
    ascend_scatter.segment_reduce(src, "sum", lengths=index.bincount(minlength=len(x)))


def _segment_coo(x: Tensor, index: Tensor, src: Tensor) -> None:
    torch_scatter.segment_coo(src, index, dim_size=len(x))


def _bincount(x: Tensor, index: Tensor, src: Tensor) -> None:
    with ascend_scatter.patch(["cpu"]):
        index.bincount()


# Each has the call whose sizes give its ceiling.
FORMS: dict[str, tuple[Form, Workload]] = {
    "`x[i] = v`, 65,536 rows of 128": (
        lambda x, i, v: ascend_scatter.index_put_(x, (i,), v),
        _rows(65536, 128, 32000, "bfloat16"),
    ),
    "`x[i, j] += v`, 100,000 elements": (
        lambda x, i, v: _by_coordinates(x, i, v, 0),
        _rows(100000, 1, 250000, "float32"),
    ),
    "The same in a view with no single stride": (
        lambda x, i, v: _by_coordinates(x, i, v, 12),
        _rows(100000, 1, 250000, "float32"),
    ),
    "`index_reduce`, 65,536 rows of 64, `ranked`": (
        lambda x, i, v: ascend_scatter.index_reduce_(x, 0, i, v, "mean"),
        _rows(65536, 64, 8192, "float16", "ranked"),
    ),
    "`segment_reduce`, 100,000 rows of 16": (
        _segments,
        _rows(100000, 16, 10000, "float32", "sorted"),
    ),
    "The same, with half of them in one segment": (
        _segments,
        _rows(100000, 16, 10000, "float32", "half_same"),
    ),
    "`segment_coo`, 100,000 rows of 16": (
        _segment_coo,
        _rows(100000, 16, 10000, "float32", "sorted"),
    ),
    "`segment_reduce`, 300,000 elements": (_segments, _rows(300000, 1, 30000, "float32", "sorted")),
    "`bincount`, 300,000 into 256": (_bincount, _rows(300000, 1, 256, "int64", "skewed")),
}

POSITIONS = {
    "300,000 float32 into 30,000": _rows(300000, 1, 30000, "float32"),
    "300,000 int64 into 30,000": _rows(300000, 1, 30000, "int64"),
    "300,000 float32 into 3,000,000": _rows(300000, 1, 3000000, "float32"),
    "[256, 2048] float32 into [256, 256]": Workload(
        (256, 256), (256, 2048), "float32", "int64", "max", "uniform", 1
    ),
    "1,000 rows of 64 float32 into 100": _rows(1000, 64, 100, "float32"),
    "100,000 rows of 16 float32 into 10,000": _rows(100000, 16, 10000, "float32"),
    "100,000 rows of 64 bfloat16 into 10,000": _rows(100000, 64, 10000, "bfloat16"),
    "100,000 rows of 128 float32 into 10,000": _rows(100000, 128, 10000, "float32"),
    "20,000 rows of 1024 bfloat16 into 2,000": _rows(20000, 1024, 2000, "bfloat16"),
}


@functools.cache
def _form_us(name: str) -> tuple[float, str]:
    return _run(*FORMS[name])


def over_ceiling(name: str) -> float:
    return _form_us(name)[0] / ceiling_us(FORMS[name][1])


def forms_table() -> str:
    lines = ["| Call | Strategy | Modelled us | Ceiling, us |", "|---|---|--:|--:|"]
    for name, (_, workload) in FORMS.items():
        us, strategy = _form_us(name)
        lines.append(f"| {name} | {strategy} | {us:.0f} | {ceiling_us(workload):.0f} |")
    return "\n".join(lines)


@functools.cache
def _maxima_us(name: str) -> tuple[float, float]:
    """Without positions, and with them."""
    workload = POSITIONS[name]
    dim, size = workload.axis, workload.input[workload.axis]
    plain = _run(lambda x, i, v: torch_scatter.scatter(v, i, dim, None, size, "max"), workload)
    located = _run(lambda x, i, v: torch_scatter.scatter_max(v, i, dim, None, size), workload)
    return plain[0], located[0]


def cost_of_positions(name: str) -> float:
    plain, located = _maxima_us(name)
    return located / plain


def positions_table() -> str:
    lines = ["| Call | Maximum, modelled us | With positions | Ratio |", "|---|--:|--:|--:|"]
    for name in POSITIONS:
        plain, located = _maxima_us(name)
        lines.append(f"| {name} | {plain:.0f} | {located:.0f} | {located / plain:.2f} |")
    return "\n".join(lines)
