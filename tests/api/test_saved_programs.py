"""Programs that torch.export saved under earlier releases. Never save them again.

Two builds called themselves 0.1.0. `version_1` is from commit 196a223, and `version_2` from commit
4023968. Each program is there as exported, and after run_decompositions(). Their sources were:

    def in_place(x, i, u):
        scatter_elements_v2(x, i, u, 1, "add")
        index_add_(x, 0, i[0], u, alpha=2)
        scatter_(x[1], 0, i[1, :1], value=-1.5)
        atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param(reduction=1)).execute([x, i, u])
        return x + 0.5

    def out_of_place(x, i, u):
        peak = scatter_reduce(x, 1, i, u, "amax", include_self=False)
        return peak, tf.tensor_scatter_nd_add(x, i, u[0]), tf.scatter_nd(i, u[1], [2, 2])

    def policies(x, i, u):  # From version 2 on.
        return (
            index_put(x, [i[0] * 3 - 1], u, bad_indices="skip"),
            index_put(x, [i[0] - 1, i[1]], u[0], True, bad_indices="raise"),
            index_copy(x, 0, i[0] - 1, u, bad_indices="skip"),
            index_add(x, 0, i[0] - 1, u, bad_indices="wrap"),
            scatter_add(x, 0, i, u, bad_indices="raise"),
            tf.tensor_scatter_nd_add(x, i[:, :0], u.expand(2, 2, 2)),
        )

    def groups(data, index, offsets):  # From version 2 on. The length of `data` is dynamic.
        return (
            *torch_scatter.scatter_max(data, index, dim_size=3),
            *torch_scatter.segment_min_csr(data, offsets),
            segment_reduce(data, "sum", offsets=offsets),
            segment_reduce(data, "mean", lengths=offsets.diff()),
        )
"""

import re
from pathlib import Path

import pytest
import torch
from torch import tensor

import ascend_scatter  # noqa: F401
from support.inductor import inductor_passes, without_caches  # noqa: F401
from support.versions import needs_newer_torch

pytestmark = needs_newer_torch("torch cannot load what a later release of torch has saved")

PROGRAMS = Path(__file__).parent / "saved_programs"
both_versions = pytest.mark.parametrize("version", [1, 2])
both_stages = pytest.mark.parametrize("stage", ["", "_decomposed"])


def load(version, name):
    return torch.export.load(PROGRAMS / f"version_{version}" / f"{name}.pt2").module()


def operands():
    return tensor([[1.0, 2], [3, 4]]), tensor([[1, 0], [1, 1]]), tensor([[10.0, 20], [30, 40]])


def assert_in_place_is_right(program):
    x, i, u = operands()
    assert program(x, i, u).tolist() == [[101.5, 102.5], [23.5, 69]]
    assert x.tolist() == [[101, 102], [23, 68.5]]


@both_versions
@both_stages
def test_in_place(version, stage):
    assert_in_place_is_right(load(version, f"in_place{stage}"))


@both_versions
@both_stages
def test_out_of_place(version, stage):
    x, i, u = operands()
    peak, added, scattered = load(version, f"out_of_place{stage}")(x, i, u)
    assert x.tolist() == [[1, 2], [3, 4]]
    assert peak.tolist() == [[20, 10], [3, 40]]
    assert added.tolist() == [[1, 2], [13, 24]]
    assert scattered.tolist() == [[0, 0], [30, 40]]


@both_stages
def test_policies(stage):
    program, (x, i, u) = load(2, f"policies{stage}"), operands()
    assert [one.tolist() for one in program(x, i, u)] == [
        [[1, 2], [30, 40]],
        [[1, 12], [3, 24]],
        [[10, 20], [3, 4]],
        [[11, 22], [33, 44]],
        [[1, 22], [43, 44]],
        [[21, 42], [63, 84]],
    ]
    with pytest.raises(IndexError, match="is 2,"):
        program(x, tensor([[1, 0], [1, 2]]), u)


@both_stages
def test_groups(stage):
    data, index = tensor([4.0, 1, 2, 8, 5, 9]), tensor([2, 0, 2, 0, 0, 2])
    *results, means = load(2, f"groups{stage}")(data, index, tensor([0, 2, 2, 6]))
    wanted = [[8, 0, 9], [3, 6, 5], [1, 0, 2], [1, 6, 2], [5, 0, 24]]
    assert [one.tolist() for one in results] == wanted
    torch.testing.assert_close(means, tensor([2.5, torch.nan, 6]), equal_nan=True)


@pytest.mark.parametrize("name", ["in_place_decomposed", "out_of_place_decomposed"])
@pytest.mark.parametrize("options", [{}, {"pattern_matcher": False}], ids=str)
def test_a_decomposed_program_of_version_1_is_not_compiled(name, options):
    torch.compiler.reset()
    x, i, u = operands()
    with pytest.raises(RuntimeError, match="Export it again"):
        torch.compile(load(1, name), options=options)(x, i, u)
    assert x.tolist() == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("version", "name"), [(1, "in_place"), (2, "in_place"), (2, "in_place_decomposed")]
)
def test_every_other_program_compiles(version, name):
    torch.compiler.reset()
    program = load(version, name)
    assert "auto_functionalized" not in program.code  # The docs tell the two kinds apart by this.
    assert_in_place_is_right(torch.compile(program, backend=inductor_passes))


def stored(version):
    return b"".join(path.read_bytes() for path in PROGRAMS.glob(f"version_{version}/*.pt2"))


@pytest.mark.parametrize(
    ("version", "own_names"),
    [
        (1, "_scatter_in_view"),
        (2, "_scatter_in_copy _pick _skip_ascending _wrap_or_raise _wrap_or_skip"),
    ],
)
def test_they_name_every_operator_and_private_policy_that_was_exported(version, own_names):
    names = re.findall(rb'(?:ascend_scatter\.|"as_string": "(?=_))(\w+)', stored(version))
    shared = {"scatter_elements_v2", "_scatter", "_flatten_coordinates", "_copy"}
    assert {name.decode() for name in names} == shared | set(own_names.split())
