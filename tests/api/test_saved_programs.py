"""Programs that torch.export saved under release 0.1.0. Never save them again.

Each is there as exported, and after run_decompositions(). Their sources were:

    def in_place(x, i, u):
        scatter_elements_v2(x, i, u, 1, "add")
        index_add_(x, 0, i[0], u, alpha=2)
        scatter_(x[1], 0, i[1, :1], value=-1.5)
        atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param(reduction=1)).execute([x, i, u])
        return x + 0.5

    def out_of_place(x, i, u):
        peak = scatter_reduce(x, 1, i, u, "amax", include_self=False)
        return peak, tf.tensor_scatter_nd_add(x, i, u[0]), tf.scatter_nd(i, u[1], [2, 2])
"""

import re
from pathlib import Path

import pytest
import torch

import ascend_scatter  # noqa: F401
from support.versions import needs_newer_torch

pytestmark = needs_newer_torch("torch cannot load what a later release of torch has saved")

PROGRAMS = Path(__file__).parent / "saved_programs"


def run(name):
    x, i = torch.tensor([[1.0, 2], [3, 4]]), torch.tensor([[1, 0], [1, 1]])
    program = torch.export.load(PROGRAMS / f"{name}.pt2")
    return program.module()(x, i, torch.tensor([[10.0, 20], [30, 40]])), x


@pytest.mark.parametrize("name", ["in_place", "in_place_decomposed"])
def test_in_place(name):
    result, x = run(name)
    assert x.tolist() == [[101, 102], [23, 68.5]]
    assert result.tolist() == [[101.5, 102.5], [23.5, 69]]


@pytest.mark.parametrize("name", ["out_of_place", "out_of_place_decomposed"])
def test_out_of_place(name):
    (peak, added, scattered), x = run(name)
    assert x.tolist() == [[1, 2], [3, 4]]
    assert peak.tolist() == [[20, 10], [3, 40]]
    assert added.tolist() == [[1, 2], [13, 24]]
    assert scattered.tolist() == [[0, 0], [30, 40]]


def test_they_name_every_operator_of_that_release():
    stored = b"".join(path.read_bytes() for path in PROGRAMS.glob("*.pt2"))
    assert set(re.findall(rb"ascend_scatter\.(\w+)", stored)) == {
        b"scatter_elements_v2",
        b"_scatter",
        b"_scatter_in_view",
        b"_flatten_coordinates",
        b"_copy",
    }
