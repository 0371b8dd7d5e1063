"""What every form must do alike: wrap, refuse quantized tensors and torch.func, survive Ctrl-C."""

import pytest
import torch
from torch import func, tensor

import ascend_scatter as ours
from ascend_scatter import atb, tf
from support.interrupts import interrupted_after_the_launch
from support.tensors import REDUCTIONS
from support.versions import IS_OLDEST_TORCH


def in_and_out_of_place(name, call):
    return {one: call(getattr(ours, one)) for one in (name, f"{name}_")}


def by_elements(form, *more):
    return lambda x, i, u, **options: form(x, 0, i[:, None].expand(3, 2), u, *more, **options)


def by_rows(form, *more):
    return lambda x, i, u, **options: form(x, 0, i, u, *more, **options)


def by_tuples(form):
    return lambda x, i, u, **options: form(x, i[:, None], u, **options)


def bare_operator(x, axis, i, u, **options):
    torch.ops.ascend_scatter.scatter_elements_v2(x, i, u, axis, **options)
    return x


# x is [4, 2], i is [3] and u is [3, 2].
FORMS = {
    **{
        f"operator {how}": by_elements(
            lambda x, axis, i, u, how=how, **options: ours.scatter_elements_v2(
                x, i, u, axis, how, **options
            )
        )
        for how in REDUCTIONS
    },
    "torch.ops": by_elements(bare_operator),
    **in_and_out_of_place("scatter", by_elements),
    **in_and_out_of_place("scatter_add", by_elements),
    **in_and_out_of_place("scatter_reduce", lambda form: by_elements(form, "prod")),
    **in_and_out_of_place("index_add", by_rows),
    **in_and_out_of_place("index_copy", by_rows),
    **in_and_out_of_place("index_reduce", lambda form: by_rows(form, "amax")),
    **in_and_out_of_place(
        "gather_scatter",
        lambda form: lambda x, i, u, **options: form(x, i, u, torch.arange(3), **options),
    ),
    **in_and_out_of_place(
        "index_put", lambda form: lambda x, i, u, **options: form(x, [i], u, **options)
    ),
    **{f"tf.{name}": getattr(tf, name) for name in tf.__all__ if "_nd" not in name},
    "tf.scatter_nd": by_tuples(lambda x, i, u, **options: tf.scatter_nd(i, u, x.shape, **options)),
    **{f"tf.{name}": by_tuples(getattr(tf, name)) for name in tf.__all__ if "_nd_" in name},
}
ATB = atb.ScatterElementsV2Operation(atb.ScatterElementsV2Param())
WITH_ATB = FORMS | {"atb": lambda x, i, u: ATB.execute([x, i[:, None].expand(3, 2) % 2, u])}
INDEX = tensor([3, 0, 3])


def with_gradients(form, x, index, u, **options):
    leaves = [x.clone().requires_grad_(), u.clone().requires_grad_()]
    result = form(leaves[0] * 1, index, leaves[1], **options)
    return result, *torch.autograd.grad(result, leaves, x + 3, materialize_grads=True)


@pytest.mark.parametrize("dtype", [torch.int32, torch.int64], ids=str)
@pytest.mark.parametrize("form", FORMS)
def test_wrap_counts_from_the_end(form, dtype):
    x, u = torch.randn(4, 2), torch.randn(3, 2)
    wrapped = with_gradients(
        FORMS[form], x, tensor([-1, -4, 3], dtype=dtype), u, bad_indices="wrap"
    )
    torch.testing.assert_close(wrapped, with_gradients(FORMS[form], x, INDEX, u))


@pytest.mark.parametrize("bad", [-5, 4, -(2**32), -(2**63)])
@pytest.mark.parametrize("form", FORMS)
def test_wrap_raises_for_any_other_bad_index_on_cpu(form, bad):
    x = torch.zeros(4, 2)
    with pytest.raises(IndexError, match=f"is {bad},"):
        FORMS[form](x, tensor([-1, 0, bad]), torch.ones(3, 2), bad_indices="wrap")
    assert not x.any()


def test_wrap_takes_each_coordinate_on_its_own_axis():
    updates = tensor([1.0, 2], requires_grad=True)
    result = tf.scatter_nd([[-1, -3], [0, -1]], updates, [2, 3], bad_indices="wrap")
    assert result.tolist() == [[0, 0, 2], [1, 0, 0]]
    assert torch.autograd.grad(result, updates, torch.arange(6.0).view(2, 3))[0].tolist() == [3, 2]


@pytest.mark.parametrize("policy", ["_skip_ascending", "_wrap_or_skip", "_wrap_or_raise"])
@pytest.mark.parametrize("form", FORMS)
def test_a_private_policy_is_refused(form, policy):
    for device, requires_grad in [("cpu", False), ("cpu", True), ("meta", False)]:
        x, u = torch.zeros(4, 2, device=device), torch.ones(3, 2, device=device)
        with pytest.raises(ValueError, match=f"is '{policy}', but .*: auto, raise, skip, wrap$"):
            FORMS[form](x, INDEX.to(device), u.requires_grad_(requires_grad), bad_indices=policy)


def test_a_private_policy_is_refused_with_a_number_and_by_patch():
    for call in [
        lambda **options: ours.scatter_elements_v2(torch.zeros(4), INDEX, 1, **options),
        lambda **options: tf.scatter_add(torch.zeros(4), [3, 0], 1, **options),
        lambda **options: tf.scatter_nd_add(torch.zeros(4), [[3]], [1], **options),
        lambda **options: ours.patch(["cpu"], **options).undo(),
    ]:
        with pytest.raises(ValueError, match="bad_indices is '_skip_ascending'"):
            call(bad_indices="_skip_ascending")


def quantized(values):
    return torch.quantize_per_tensor(values.float(), 1.0, 0, torch.qint8)


@pytest.mark.filterwarnings("ignore:.*quantize")
@pytest.mark.parametrize("form", FORMS)
def test_a_quantized_operand_is_a_type_error(form):
    for position in (1, 2) if form == "tf.scatter_nd" else (0, 1, 2):
        operands = [torch.zeros(4, 2), INDEX, torch.ones(3, 2)]
        operands[position] = quantized(operands[position])
        with pytest.raises(TypeError, match="is a quantized tensor of dtype qint8"):
            FORMS[form](*operands)


@pytest.mark.filterwarnings("ignore:.*quantize")
def test_a_quantized_tensor_in_any_other_place():
    x, one, number = torch.zeros(4), torch.ones(3), quantized(tensor(1))
    for name, call in [
        ("dim", lambda: ours.scatter(x, number, INDEX, one)),
        ("value", lambda: ours.scatter(x, 0, INDEX, value=number)),
        ("alpha", lambda: ours.index_add(x, 0, INDEX, one, alpha=number)),
        ("input", lambda: ours.scatter(number.expand(2**31), 0, INDEX, one)),
        ("shape", lambda: tf.scatter_nd([[0]], [1], number[None])),
        ("updates", lambda: tf.scatter_add(x, [0], [number])),
        ("indices", lambda: tf.scatter_add(x, [number], [1])),
    ]:
        with pytest.raises(TypeError, match=f"{name} is a quantized"):
            call()
    with pytest.raises(atb.AtbError, match="qint8"):
        ATB.execute([quantized(x), INDEX, one])


TRANSFORMS = {
    "grad": lambda f, v: func.grad(lambda v: f(v).sum())(v),
    "grad_and_value": lambda f, v: func.grad_and_value(lambda v: f(v).sum())(v),
    "vjp": lambda f, v: func.vjp(f, v),
    "jacrev": lambda f, v: func.jacrev(f)(v),
    "jvp": lambda f, v: func.jvp(f, (v,), (v,)),
    "jacfwd": lambda f, v: func.jacfwd(f)(v),
    "hessian": lambda f, v: func.hessian(f)(v),
    "linearize": lambda f, v: func.linearize(lambda v: f(v * 1), v),
    "vmap": lambda f, v: func.vmap(f)(v[None]),
    "functionalize": lambda f, v: func.functionalize(f)(v),
    "vmap of grad": lambda f, v: func.vmap(func.grad(lambda v: f(v).sum()))(v[None]),
}


@pytest.mark.parametrize("transform", TRANSFORMS)
def test_torch_func_is_pointed_to_patch(transform):
    by_torch = IS_OLDEST_TORCH and transform == "functionalize"
    message = "only support functionalizing" if by_torch else r"torch\.func.*patch\(\)"
    for name, form in WITH_ATB.items():
        if by_torch and name == "gather_scatter":  # Its operator writes nothing in place.
            operands = (torch.ones(4, 2), INDEX, torch.ones(3, 2))
            assert torch.equal(func.functionalize(form)(*operands), form(*operands))
            continue
        cases = [(lambda u, form=form: form(torch.ones(4, 2), INDEX, u), torch.ones(3, 2))]
        if name != "tf.scatter_nd":
            cases += [(lambda x, form=form: form(x * 1, INDEX, torch.ones(3, 2)), torch.ones(4, 2))]
        if transform in ("vmap", "functionalize"):
            cases += [(lambda i, form=form: form(torch.ones(4, 2), i, torch.ones(3, 2)), INDEX)]
        for function, operand in cases:
            with pytest.raises(RuntimeError if by_torch else NotImplementedError, match=message):
                TRANSFORMS[transform](function, operand)


def test_a_call_that_a_transform_does_not_concern_still_runs():
    def weighted(v):
        return (v * ours.scatter_add(torch.zeros(4), 0, INDEX, 1)).sum()

    assert func.vmap(func.grad(weighted))(torch.ones(1, 4)).tolist() == [[1, 0, 0, 2]]


@pytest.mark.parametrize("form", ["scatter_", "torch.ops", "index_copy_", "tf.scatter_nd_update"])
def test_ctrl_c_leaves_the_write_known_to_autograd(form):
    plain, updates = torch.zeros(4, 2), torch.ones(3, 2, requires_grad=True)
    with interrupted_after_the_launch():
        FORMS[form](plain, INDEX, updates.detach())
    assert (plain.sum(), plain._version) == (4, 1)

    leaf = torch.zeros(4, 2, requires_grad=True)
    recorded = leaf * 1
    with interrupted_after_the_launch():
        FORMS[form](recorded, INDEX, updates)
    recorded.sum().backward()
    assert leaf.grad[:, 0].tolist() == [0, 1, 1, 0]
    assert updates.grad.all()


def test_a_refusal_leaves_the_version_alone():
    x = torch.zeros(3)
    with pytest.raises(IndexError):
        ours.scatter_(x, 0, INDEX, 1)
    with ours.simulate(strategy="transposed"), pytest.raises(ValueError, match="cannot serve"):
        ours.scatter_(x, 0, tensor([0]), 1)
    assert x._version == 0
