"""torch.ops.ascend_scatter as torch sees it."""

import pytest
import torch
from torch._subclasses import FakeTensorMode

from ascend_scatter import scatter_elements_v2
from ascend_scatter._ops.call import OPERATOR_NAMES
from support.tensors import REDUCTIONS, values

operators = torch.ops.ascend_scatter


def test_the_public_schema():
    assert str(operators.scatter_elements_v2.default._schema) == (
        "ascend_scatter::scatter_elements_v2(Tensor(a!) input, Tensor indices, Tensor updates, "
        'int axis=-1, str reduction="none", *, bool include_self=True, '
        'str bad_indices="auto") -> ()'
    )
    names = torch._C._dispatch_get_all_op_names()
    public = [name for name in names if name.startswith("ascend_scatter::") and "::_" not in name]
    assert public == ["ascend_scatter::scatter_elements_v2"]


@pytest.mark.parametrize("reduction", REDUCTIONS)
@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.int32], ids=str)
def test_opcheck(dtype, reduction):
    operands = (values((3, 5), dtype), torch.randint(5, (3, 4)), values((3, 4), dtype))
    results = torch.library.opcheck(operators.scatter_elements_v2, (*operands, -1, reduction))
    assert set(results.values()) == {"SUCCESS"}


def test_opcheck_of_the_private_operators():
    options = (0, 1, "add", True, 2, "skip", OPERATOR_NAMES)
    rows = (torch.randn(4, 3), torch.tensor([1, -1]), None, 1.5, *options)
    tuples = (torch.randn(4, 3), torch.tensor([[1, 2], [9, 0]]), "skip", OPERATOR_NAMES)
    for operator, arguments in (
        (operators._scatter, rows),
        (operators._scatter_in_copy, ([3, 1], [2, 3], [3, 1], 3, *rows)),
        (operators._flatten_coordinates, tuples),
    ):
        assert set(torch.library.opcheck(operator, arguments).values()) == {"SUCCESS"}


def test_a_write_bumps_the_version_and_a_refusal_does_not():
    weight, input = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * input).sum()
    with pytest.raises(IndexError):
        operators.scatter_elements_v2(input, torch.tensor([3]), torch.ones(1))
    assert input._version == 0
    assert operators.scatter_elements_v2(input[1:], torch.tensor([0]), torch.zeros(1)) is None
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_tensors():
    with torch.inference_mode():
        input = scatter_elements_v2(torch.zeros(2), torch.tensor([1]), 3)
    with pytest.raises(RuntimeError, match="inference"):
        scatter_elements_v2(input, torch.tensor([0]), 3)
    assert input.tolist() == [0, 3]


@pytest.mark.parametrize(
    "mode", [FakeTensorMode, lambda: torch.device("meta")], ids=["fake", "meta"]
)
def test_tensors_without_data_meet_the_same_rules(mode):
    with mode():
        input, indices = torch.empty(3, 4), torch.empty(3, 9, dtype=torch.int64)
        assert scatter_elements_v2(input, indices, torch.empty(3, 9)) is input
        with pytest.raises(ValueError, match="no larger on axis 1"):
            scatter_elements_v2(input, indices, torch.empty(3, 8))
        with pytest.raises(TypeError, match="indices is 'float32'"):
            scatter_elements_v2(input, input, 0)


def test_the_schemas_that_an_exported_program_holds():
    """Saved programs name these, so they may gain an argument with a default and nothing else."""
    call = (
        "Tensor indices, Tensor? updates, Scalar? value, int axis, int row_axes, str reduction, "
        "bool include_self, Scalar? alpha, str bad_indices, str names)"
    )
    names = ("_copy", "_flatten_coordinates", "_scatter", "_scatter_in_view", "_scatter_in_copy")
    assert [str(getattr(operators, name).default._schema).split("(", 1)[1] for name in names] == [
        "Tensor input) -> Tensor",
        "Tensor input, Tensor indices, str bad_indices, str names) -> Tensor",
        f"Tensor(a!) input, {call} -> ()",
        f"SymInt[] size, SymInt[] stride, SymInt offset, Tensor(a!) input, {call} -> ()",
        "SymInt[] copy_stride, SymInt[] size, SymInt[] stride, SymInt offset, Tensor input, "
        f"{call} -> Tensor",
    ]
