"""What a profile leaves out, and what it concludes."""

import dataclasses
import re

import pytest
import torch
from torch.fx.experimental.proxy_tensor import make_fx
from torch.nn import functional

import ascend_scatter
from ascend_scatter import patch, profile
from ascend_scatter._tools.workloads import WORKLOADS, Workload

INDEX, SRC = torch.zeros(4, 3, dtype=torch.int64), torch.ones(4, 3)


def report_of(program):
    with profile() as report:
        program()
    return report


def text_of(program):
    return " ".join(str(report_of(program)).split())


def with_long_index(workload):
    """torch 2.7 takes no other in a scatter, and no torch does in index_copy."""
    return dataclasses.replace(workload, index_dtype="int64")


def torch_call(workload):
    workload = with_long_index(workload)
    function, args, kwargs = workload.torch_call(workload.without_data())
    return lambda: getattr(torch, function)(*args, **kwargs)


def unpool(x):
    return functional.max_unpool2d(*functional.max_pool2d(x, 2, return_indices=True), 2)


WITH_KERNELS_OF_THEIR_OWN = {
    "cross_entropy": lambda x: functional.cross_entropy(x[0, 0], x.new_zeros(6).long()),
    "cross_entropy of images": lambda x: functional.cross_entropy(x, x[:, 0].long()),
    "reflection": lambda x: functional.pad(x, (1, 1, 1, 1), "reflect"),
    "replication": lambda x: functional.pad(x, (1, 1, 1, 1), "replicate"),
    "pooling": lambda x: functional.adaptive_max_pool2d(functional.max_pool2d(x, 2), 2),
    "unpooling": unpool,
    "unfolding": lambda x: functional.unfold(x, 2).unfold(1, 2, 1),
    "isin": lambda x: x * torch.isin(x.detach(), x.detach()[0]),
    "matrix_exp": lambda x: torch.linalg.matrix_exp(x * 9),
    "lu": lambda x: torch.linalg.lu(x)[1],
}


@pytest.mark.parametrize("device", ["cpu", "meta"])
@pytest.mark.parametrize("name", WITH_KERNELS_OF_THEIR_OWN)
def test_the_scatters_inside_another_operator_are_not_noted(name, device):
    x = torch.rand(2, 3, 6, 6, device=device, requires_grad=True)
    assert not report_of(lambda: WITH_KERNELS_OF_THEIR_OWN[name](x).sum().backward()).calls


def test_a_call_on_the_host_has_its_measured_time():
    index, src = torch.zeros(1000, 1000, dtype=torch.int64), torch.ones(1000, 1000)
    report = report_of(lambda: src.scatter_reduce(1, index, src, "amax"))
    (call,) = report.calls
    assert call.builtin_us > 0
    took = f"1 call took {call.builtin_us:,.1f} us on this CPU, measured without the transfers"
    assert took in " ".join(str(report).split())
    with patch(["cpu"]):  # The time would be the simulator's.
        assert (
            report_of(lambda: SRC.scatter_reduce(1, INDEX, SRC, "amax")).calls[0].builtin_us is None
        )


@pytest.mark.parametrize(
    ("name", "huawei_us", "change"),
    [
        ("short_leading_axis", 950, "save"),
        ("dense_leading_axis", 505, "save"),
        ("gnn_aggregation", 1050, "save"),
        ("embedding_gradient", 140, "save"),
        ("kv_cache_write", 17.4, "lose"),
    ],
)
def test_the_profile_has_the_benchmarks_time(name, huawei_us, change):
    workload = WORKLOADS[name]
    with profile(chip=workload.chip) as report:
        torch_call(workload)()
    assert report.calls[0].builtin_us == with_long_index(workload).huawei_time().us
    assert workload.huawei_time().us == pytest.approx(huawei_us, rel=0.005)
    assert re.search(rf"would {change} [\d.,]+ us, modelled.$", str(report))


@pytest.mark.parametrize(
    ("shape", "dtype", "published_us"),
    [
        ((2048, 2048), "float32", 27.1),
        ((4097, 511), "float32", 23.8),
        ((4096, 4096), "bfloat16", 76.6),
        ((8192, 8192), "int32", 652.2),
    ],
)
def test_the_estimate_of_added_rows_is_near_the_published_times(shape, dtype, published_us):
    workload = Workload(shape, shape[:1], dtype, "int32", "add", "uniform", 0, rows=True)
    assert 0.83 < published_us / workload.huawei_time().us < 1.38


def test_the_table_groups_by_site_with_the_largest_saving_first():
    with profile() as report, torch.device("meta"):
        SRC.double().index_add(0, INDEX[:, 0], SRC.double())
        for width in (500, 600, 600):
            torch.ones(64, 1000).scatter_(1, torch.zeros(64, width).long(), 1)
        torch_call(WORKLOADS["histogram"])()
        SRC.scatter_reduce(1, INDEX, SRC, "amax")
    title, _, *lines = str(report).splitlines()
    assert "Patched ones are modelled" in title
    assert [[*line.split()[1:5], line.split()[6]] for line in lines[:8:2]] == [
        ["scatter_reduce", "1", "yes", "host", "measured"],
        ["scatter_add", "1", "yes", "vector", "modelled"],
        ["scatter_", "3", "yes", "vector", "modelled"],
        ["index_add", "1", "no", "ai_cpu", "unknown"],
    ]
    assert lines[5] == "    [64, 1000], [64, 600], and 1 more"
    assert "not served: input has dtype float64" in lines[7]
    assert lines[8].startswith("patch() would move 1 call from the host to the NPU.")
    assert lines[-1].startswith("On 4 calls that torch_npu runs on the NPU, patch() would save")


@pytest.mark.parametrize(
    ("program", "verdict"),
    [
        (lambda: SRC[:1].scatter(1, INDEX[:1, :1], 1), r"would lose [\d.]+ us, modelled."),
        (
            lambda: SRC.index_add(0, INDEX[:, 0], SRC),
            "time is unknown. A patch may gain or lose there.",
        ),
        (lambda: functional.one_hot(INDEX), "none of these calls, so it would gain nothing."),
        (lambda: ascend_scatter.scatter(SRC, 1, INDEX, 1), "No indexed write was seen."),
    ],
)
def test_the_last_line(program, verdict):
    assert re.search(f"{verdict}$", text_of(program))


def test_a_program_that_fails_gets_no_final_verdict():
    with pytest.raises(ZeroDivisionError), profile() as report:
        functional.one_hot(INDEX).tolist()[0][0][0] / 0
    assert "The program failed" in str(report)
    assert "gain nothing" not in str(report)


def test_a_new_result_is_not_free_under_a_patch_either():
    with torch.device("meta"):
        x, index, src = torch.ones(2000000, 64), torch.zeros(8, 64).long(), torch.ones(8, 64)
    (copying,) = report_of(lambda: x.scatter_reduce(0, index, src, "amax")).calls
    (in_place,) = report_of(lambda: x.scatter_reduce_(0, index, src, "amax")).calls
    assert copying.modelled_us - in_place.modelled_us == pytest.approx(2 * x.nbytes / 1.5e6)


def test_the_work_of_a_data_loader_is_not_noted():
    loader = torch.utils.data.DataLoader([1], collate_fn=lambda _: SRC.scatter_add(1, INDEX, SRC))
    assert not report_of(lambda: list(loader)).calls


def test_a_number_in_isin_and_symbolic_sizes_do_not_stop_the_program():
    trace = make_fx(lambda x, index: x.scatter_add(0, index, x), tracing_mode="symbolic")
    with profile() as report:
        assert torch.isin(3, torch.tensor([1, 3]))
        assert torch.isin(torch.tensor([1, 3]), 3).tolist() == [False, True]
        trace(torch.ones(4, 64), torch.zeros(4, 64).long())
    assert not report.calls


def test_compiled_code_has_the_site_of_its_caller():
    compiled = torch.compile(lambda x: x.scatter_add(1, INDEX, SRC), backend="aot_eager")
    assert report_of(lambda: compiled(SRC)).calls[0].site.startswith(f"{__file__}:")
