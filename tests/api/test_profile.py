"""`profile()`: what it notes, and that it agrees with a real patch."""

import inspect
import threading

import pytest
import torch
from torch.nn import functional

from ascend_scatter import patch, profile, simulate
from ascend_scatter._tools.routes import ROUTES
from support.aten_calls import CALLS, STYLES, call, operands
from support.native_build import ROOT
from support.tensors import assert_same


def only_call(function, *args, **kwargs):
    with profile() as report:
        function(*args, **kwargs)
    (record,) = report.calls
    return record


def ints(*shape, device="cpu"):
    return torch.zeros(shape, dtype=torch.int64, device=device)


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("case", CALLS)
def test_every_overload_is_noted_once_and_torch_runs_it(case, style, device):
    if device == "meta" and case.startswith(("max", "min")):
        case = f"a{case}"  # Not every release of torch knows those aliases on meta tensors.
    tensors = [one.to(device) for one in operands()]
    with profile() as report, simulate() as sim:
        result = call(case, style, *tensors)
    (record,) = report.calls
    assert record.operator == CALLS[case][0] + "_" * (style == "in place")
    assert (record.served, record.reason, record.shapes[0]) == (True, None, (4, 5))
    assert 3 < record.modelled_us < 10
    assert not sim.launches
    if device == "cpu":
        assert_same(result, call(case, style, *tensors))


def assign(x, key, values):
    x[key] = values


ROW, MASK = torch.tensor([0, 1]), torch.tensor([True, False, True, True])
PROGRAMS = {
    "rows": lambda x: assign(x, ROW, 1.5),
    "two coordinates": lambda x: x.index_put((ROW, ROW), x[0, :2].clone(), True),
    "a mask and values": lambda x: assign(x, MASK, torch.ones(3, 5)),
    "a fill": lambda x: x.index_fill_(1, ROW, 2),
    "a bag": lambda x: functional.embedding_bag(ROW[None], x),
    "float64": lambda x: x.double().index_add_(0, ROW, x[:2].double()),
    "complex128": lambda x: x.cdouble().index_copy_(0, ROW, x[:2].cdouble()),
    "overlap": lambda x: x[:, :3].scatter_(1, ints(4, 1), x[:, 2:]),
    "halves of one tensor": lambda x: x[:, :2].scatter_(1, ints(4, 1), x[:, 2:]),
    "empty": lambda x: x.scatter_(1, ints(4, 0), 1),
    "an empty index of a lower rank": lambda x: x.view(2, 1, 2, 5).scatter_(3, ints(0, 1, 1), 1),
    "an index with no axes": lambda x: x[0].scatter_(0, ints(), 1),
    "out is input": lambda x: torch.scatter(x, 1, ints(4, 1), 1, out=x),
    "bincount": lambda x: torch.bincount(ROW, minlength=900),
    "float64 weights": lambda x: torch.bincount(ROW, ROW.double()),
    "segments": lambda x: torch.segment_reduce(x, "mean", lengths=torch.tensor([1, 3])),
    "a subclass": lambda x: x.as_subclass(type("Own", (torch.Tensor,), {})).scatter_(
        1, ints(4, 1), 1
    ),
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_predicts_what_a_patch_takes_and_about_how_long(name):
    record = only_call(PROGRAMS[name], torch.ones(4, 5))
    with patch(["cpu"]), simulate() as sim:
        PROGRAMS[name](torch.ones(4, 5))
    assert record.served == bool(sim.launches) == (record.reason is None)
    simulated = sum(launch.modelled_us for launch in sim.launches)
    assert record.modelled_us == (pytest.approx(simulated, rel=0.25) if record.served else None)


def test_the_fill_of_a_mask_is_served_with_no_launch():
    record = only_call(assign, torch.ones(4, 5), MASK, 2)
    assert (record.served, record.modelled_us) == (True, 0)


def meta(*shape, dtype=torch.float32):
    return torch.empty(shape, dtype=dtype, device="meta")


def rows(*shape):
    return ints(*shape, device="meta")


def scatter_add(dtype=torch.float32, dim=1, shape=(64, 1000), index_shape=(64, 500)):
    meta(*shape, dtype=dtype).scatter_add_(
        dim, ints(*index_shape, device="meta"), meta(*index_shape, dtype=dtype)
    )


def put(dtype, *indices):
    x = meta(9, 9, 9, dtype=dtype)
    x.index_put_([ints(*one, device="meta") for one in indices], x.new_empty(()))


INDEX, SRC = ints(4, 3), torch.ones(4, 3)
LONG_ROWS = meta(900, 64)
ROUTED = [
    (scatter_add, "vector", "modelled"),
    (lambda: scatter_add(dim=0, index_shape=(9, 1000)), "vector", "estimated"),
    (lambda: scatter_add(dim=0, shape=(40000, 1000)), "vector", None),
    (lambda: scatter_add(shape=(64, 1228800)), "vector", "modelled"),
    (lambda: scatter_add(shape=(64, 1228801)), "ai_cpu", None),
    (lambda: scatter_add(torch.half, shape=(64, 819201)), "ai_cpu", None),
    (
        lambda: meta(2**21, 64).scatter_add(0, rows(900)[:, None].expand(900, 64), LONG_ROWS),
        "vector",
        "estimated",
    ),
    (lambda: scatter_add(torch.int64), "ai_cpu", "estimated"),
    (lambda: scatter_add(torch.int64, index_shape=(64, 1)), "ai_cpu", None),
    (lambda: scatter_add(torch.bool), "ai_cpu", None),
    (lambda: meta(48, 256, dtype=torch.bool).scatter(1, rows(48, 8), True), "vector", None),
    (lambda: meta(47, 256, dtype=torch.bool).scatter(1, rows(47, 8), True), "ai_cpu", None),
    (lambda: scatter_add(dim=2, shape=(4, 4, 4), index_shape=(4, 3, 4)), "ai_cpu", None),
    (lambda: SRC.scatter(1, INDEX, 2, reduce="add"), "host", "measured"),
    (lambda: SRC.scatter_reduce(1, INDEX, SRC, "sum"), "host", "measured"),
    (lambda: LONG_ROWS.scatter_reduce(1, rows(900, 64), LONG_ROWS, "amax"), "host", None),
    (lambda: SRC.index_reduce(0, INDEX[:, 0], SRC, "mean"), "host", "measured"),
    (lambda: SRC.index_add(0, INDEX[:, 0], SRC), "vector", None),
    (lambda: LONG_ROWS.index_add(0, rows(900), LONG_ROWS), "vector", "estimated"),
    (lambda: LONG_ROWS.index_add(1, rows(64), LONG_ROWS), "vector", None),
    (lambda: INDEX.index_add(0, INDEX[:, 0], INDEX), "ai_cpu", None),
    (lambda: SRC.char().index_copy(0, INDEX[:, 0], SRC.char()), "ai_cpu", None),
    (lambda: LONG_ROWS.index_put((rows(900),), LONG_ROWS), "vector", "estimated"),
    (lambda: LONG_ROWS.index_put((rows(900),), LONG_ROWS, True), "vector", None),
    (lambda: put(torch.float32, [200], [200]), "vector", None),
    (lambda: put(torch.float32, [2, 1], [2]), "ai_cpu", None),
    (lambda: assign(meta(9, 9, 9), (ROW, slice(None), ROW), 1), "ai_cpu", None),
    (lambda: put(torch.int64, [100], [100]), "vector", None),
    (lambda: put(torch.int64, [101], [101]), "ai_cpu", None),
    (lambda: assign(meta(9, 129, dtype=torch.int64), ROW, 1), "ai_cpu", None),
    (lambda: torch.bincount(ROW), "unknown", None),
]


@pytest.mark.parametrize(("program", "route", "basis"), ROUTED)
def test_routes(program, route, basis):
    record = only_call(program)
    assert (record.builtin_route, record.builtin_basis) == (route, basis)
    assert (record.builtin_us is None) == (basis is None)


def test_the_docs_have_every_route_with_its_source():
    rows = [
        f"| `{'`, `'.join(row.functions)}` | {row.when} | `{row.place}` | {row.source} |"
        for row in ROUTES
    ]
    assert "\n".join(rows) in (ROOT / "docs/profile.md").read_text()


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_one_hot_is_itself_and_not_the_scatter_that_a_cpu_makes_of_it(device, mode):
    with mode():
        record = only_call(functional.one_hot, ints(3, device=device), 5)
    assert (record.operator, record.served, record.builtin_route) == ("one_hot", False, "vector")


@pytest.mark.parametrize("device", ["cpu", "meta"])
def test_a_backward_pass_has_the_line_that_started_it(device):
    table, rows = torch.ones(9, 4, device=device, requires_grad=True), ints(3, device=device)
    loss = functional.embedding(rows, table).sum() + table[rows].sum() + table.topk(2).values.sum()
    with profile() as report:
        loss.backward()
        line = inspect.currentframe().f_lineno - 1
    found = {(call.operator.rstrip("_"), call.served) for call in report.calls}
    assert found == {("scatter", True), ("index_put", True), ("embedding_dense_backward", False)}
    assert [call.site for call in report.calls] == [f"{__file__}:{line}"] * 3


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize("suffix", ["", "_"])
@pytest.mark.parametrize("name", ["masked_scatter", "put"])
def test_a_related_operator_is_itself_and_is_not_served(name, suffix, device):
    x, rows = torch.ones(4, device=device), ints(4, device=device)
    arguments = {"masked_scatter": (x > 0, x + 1), "put": (rows, x + 1)}
    record = only_call(getattr(x, name + suffix), *arguments[name])
    assert (record.operator, record.served) == (name + suffix, False)


@pytest.mark.parametrize(
    ("key", "values", "true_elements"),
    [
        (lambda mask, rows: (mask,), (100, 300, 64), 100),
        (lambda mask, rows: (mask,), (300, 64), 300),
        (lambda mask, rows: (None, mask), (300, 100, 64), 100),
        (lambda mask, rows: (None, mask), (300, 1, 64), 300),
        (lambda mask, rows: (mask, rows), (64,), 50),
        (lambda mask, rows: (mask, None, rows), (50, 300), 50),
    ],
)
def test_a_mask_with_no_data_has_the_count_that_the_shapes_need(key, values, true_elements):
    def record_on(device):
        mask, rows = torch.arange(300, device=device) < true_elements, ints(50, device=device)
        x, new = torch.empty(300, 300, 64, device=device), torch.empty(values, device=device)
        return only_call(torch.ops.aten.index_put_, x, key(mask, rows), new)

    assert record_on("meta").modelled_us == record_on("cpu").modelled_us > 0


def test_a_model_too_large_for_memory():
    record = only_call(scatter_add, torch.bfloat16, 1, (2**20, 2**17), (2**20, 2**12))
    assert 1e5 < record.modelled_us < record.builtin_us


def test_other_threads_and_nested_blocks():
    with profile() as outer:
        with profile(chip="Ascend910B4") as inner:
            thread = threading.Thread(target=scatter_add)
            thread.start()
            thread.join()
        scatter_add()
    scatter_add()
    assert (len(outer.calls), len(inner.calls)) == (2, 1)
    assert inner.calls[0].modelled_us > outer.calls[0].modelled_us


@pytest.mark.parametrize("policy", ["auto", "skip"])
def test_under_a_patch_the_call_is_served_and_noted_once(policy):
    with patch(["cpu"], policy), profile() as report, simulate() as sim:
        SRC.clone().requires_grad_().scatter_add(1, INDEX, SRC)
        SRC.clone().index_put_((ROW,), SRC[0])
    assert len(sim.launches) == len(report.calls) == 2


def test_a_failing_call_raises_torchs_error_and_is_not_noted():
    with profile() as report, pytest.raises(RuntimeError, match="out of bounds"):
        SRC.scatter(1, INDEX + 7, 1)
    assert not report.calls


def test_tracing_is_not_noted():
    compiled = torch.compile(lambda x: x.scatter_add(1, INDEX, SRC), backend="aot_eager")
    with profile() as report:
        compiled(SRC)
    assert len(report.calls) == 1


def test_an_unknown_chip():
    with pytest.raises(ValueError, match="chip is 'Ascend310P'"):
        profile(chip="Ascend310P")
