"""Which route a call of the torch_scatter module takes, and that both give the same results."""

import io
import itertools
import math
import sys

import pytest
import torch
from torch import tensor
from torch.autograd import forward_ad, gradcheck, gradgradcheck

from ascend_scatter import torch_scatter as ours
from ascend_scatter.torch_scatter import _index_checks
from support.native_build import succeed
from support.routes import ROUTES, on_kernel, on_torch, route  # noqa: F401

FUNCTIONS = [name for name in ours.__all__ if name != "install"]
# One of each formula.
DISTINCT = [
    *(name for name in FUNCTIONS if name.startswith("scatter_") and name != "scatter_add"),
    *("segment_mean_csr", "segment_max_csr", "gather_coo", "gather_csr"),
]
INDEX, INDPTR = tensor([0, 0, 0, 2, 2, 5]), tensor([0, 3, 3, 5, 5, 5, 6])


def arguments(name, src, index=INDEX):
    """For a `src` whose last axis has length 6. The result has the same shape."""
    second = INDPTR if "csr" in name else index
    return src, second.view(*[1] * (src.dim() - 1), -1)


def values_of(name, src, index=INDEX, **options):
    if "csr" not in name and name != "gather_coo":
        options["dim_size"] = 6
    result = getattr(ours, name)(*arguments(name, src, index), **options)
    return result[0] if isinstance(result, tuple) else result


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_cpu_tensor_takes_the_kernel_only_in_a_simulation(name):
    src = torch.randn(6)
    for function in (getattr(ours, name), torch.jit.script(getattr(ours, name))):
        with on_torch():
            wanted = getattr(ours, name)(*arguments(name, src))
            torch.testing.assert_close(function(*arguments(name, src)), wanted)
        with on_kernel() as simulation:
            torch.testing.assert_close(function(*arguments(name, src)), wanted)
        assert simulation.launches


def outcome(name, src, old):
    """The results and gradients, or the kind of error."""
    leaves = [
        one.clone().requires_grad_(one.is_floating_point()) for one in (src, old) if one is not None
    ]
    options = {} if old is None else {"out": leaves[1].clone()}
    try:
        result = getattr(ours, name)(*arguments(name, leaves[0]), **options)
    except (TypeError, ValueError) as error:
        return tensor(isinstance(error, TypeError))
    results = result if isinstance(result, tuple) else (result,)
    if not src.is_floating_point():
        return results
    with torch.no_grad():
        plain = values_of(name, src, **({} if old is None else {"out": old.clone()}))
    # Where a result is infinite or NaN, only a maximum or minimum has a defined gradient.
    defined = results[0].isfinite().all() or len(results) == 2
    weights = torch.arange(6).to(src.dtype).expand(src.shape)
    return results, plain, torch.autograd.grad(results[0], leaves, weights) if defined else ()


@pytest.mark.parametrize(
    "dtype", [torch.float32, torch.bfloat16, torch.int8, torch.int64, torch.bool], ids=str
)
@pytest.mark.parametrize("name", DISTINCT)
def test_the_routes_agree(name, dtype):
    pools = [tensor([-2.0, -1, 0, 0, 1, 3, 3, 100])]
    if dtype.is_floating_point:
        pools.append(tensor([-math.inf, -math.inf, math.inf, math.nan, 0, 1, 1, 2]))
    for pool, with_out in itertools.product(pools, [False, "softmax" not in name]):
        src, old = pool[torch.randint(8, (2, 20, 6))].to(dtype)
        old = old.abs() if name == "scatter_std" and dtype != torch.bool else old
        outcomes = []
        for on_route in ROUTES.values():
            with on_route():
                outcomes.append(outcome(name, src, old if with_out else None))
        torch.testing.assert_close(*outcomes, equal_nan=True)


@pytest.mark.usefixtures("route")
def test_16_bit_floats_round_once():
    ones, index = torch.ones(1024, dtype=torch.bfloat16), torch.zeros(1024, dtype=torch.int64)
    assert ours.scatter_sum(ones, index).item() == 1024
    assert ours.scatter_sum(ones, index, out=ones[:1] * 1024).item() == 2048
    assert ours.segment_sum_csr(ones, tensor([0, 1024])).item() == 1024
    assert ours.scatter_mul(tensor([2.0**15, 4, 2**-10]).half(), index[:3]).item() == 128
    source = ones[:1].clone().requires_grad_()
    assert torch.autograd.grad(ours.gather_coo(source, index), source, ones)[0].item() == 1024


@pytest.mark.parametrize("name", DISTINCT)
def test_float64_and_every_mode_of_differentiation(name):
    src = torch.randn(6, dtype=torch.float64, requires_grad=True)
    with on_kernel(), on_torch():
        assert values_of(name, src).dtype == torch.float64
        assert gradcheck(lambda src: values_of(name, src), src, check_forward_ad=True)
        assert gradgradcheck(lambda src: values_of(name, src), src, check_fwd_over_rev=True)


@pytest.mark.parametrize("factors", [[0, 2, 3], [0, 0, 3], [0, 0, 0]], ids=str)
def test_the_derivatives_of_a_product_with_zeros(factors):
    def product(src, old):
        return ours.scatter_mul(src, INDEX[:3], out=old.clone())

    operands = [tensor(one, dtype=torch.float64, requires_grad=True) for one in (factors, [5])]
    assert gradcheck(product, operands, check_forward_ad=True)
    assert gradgradcheck(product, operands)


@pytest.mark.parametrize("name", DISTINCT)
def test_transforms_take_torch(name):
    def function(src):
        return values_of(name, src)

    batch, tangent = torch.randint(3, (2, 6)).float(), torch.randn(6)
    with on_kernel():
        wanted = torch.stack([function(src) for src in batch])
        jacobians = torch.stack(
            [torch.autograd.functional.jacobian(function, src) for src in batch]
        )
    with on_kernel(), on_torch():
        torch.testing.assert_close(torch.vmap(function)(batch), wanted)
        torch.testing.assert_close(torch.func.functionalize(function)(batch[0]), wanted[0])
        for jacobian in (torch.func.jacrev, torch.func.jacfwd):
            torch.testing.assert_close(torch.vmap(jacobian(function))(batch), jacobians)
        with forward_ad.dual_level():
            dual = function(forward_ad.make_dual(batch[0], tangent))
            torch.testing.assert_close(forward_ad.unpack_dual(dual).tangent, jacobians[0] @ tangent)


@pytest.mark.parametrize("add", [ours.scatter_add, torch.jit.script(ours.scatter_add)])
def test_vmap_over_values(add):
    batched = torch.vmap(lambda src: add(src, tensor([0, 1, 0]), dim_size=2))
    assert batched(tensor([[1, 2, 3], [4, 5, 6]])).tolist() == [[4, 2], [10, 5]]


def test_vmap_over_indices_and_offsets():
    src = tensor([1, 2, 4])
    by_index = torch.vmap(lambda index: ours.scatter_max(src, index, dim_size=2)[0])
    assert by_index(tensor([[0, 1, 0], [1, 1, 1]])).tolist() == [[4, 2], [0, 4]]
    with pytest.raises(IndexError, match="is -1"):
        by_index(tensor([[0, 1, 0], [1, -1, 1]]))
    by_offsets = torch.vmap(lambda indptr: ours.segment_csr(src, indptr))
    assert by_offsets(tensor([[0, 1, 3], [1, 2, 2]])).tolist() == [[1, 6], [2, 0]]


def test_other_calls_that_the_kernel_cannot_take():
    with on_kernel(), on_torch():
        assert ours.scatter_mean(tensor([1j, 3, 5]), tensor([0, 0, 1])).tolist() == [1.5 + 0.5j, 5]
        assert ours.scatter_sum(torch.ones([2] * 9), tensor([0, 0])).unique().tolist() == [2]


def test_on_an_npu_the_kernel_checks_the_index_for_torch(monkeypatch):
    monkeypatch.setattr(_index_checks, "is_on_npu", lambda tensor: True)

    def gradient(index):
        def total(src):
            return ours.scatter_max(src, index, dim_size=2, bad_indices="wrap")[0].sum()

        return torch.func.grad(total)(tensor([1.0, 2, 4]))

    with on_kernel() as simulation:
        assert torch.vmap(gradient)(tensor([[0, -1, -2]])).tolist() == [[0, 1, 1]]
        assert len(simulation.launches) == 1
        with pytest.raises(IndexError, match=r"index\[2\] is -3"):
            gradient(tensor([0, -1, -3]))


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize("name", DISTINCT)
def test_autocast_changes_nothing(name):
    src = torch.randn(6).half().requires_grad_()
    with torch.autocast("cpu", torch.bfloat16):
        actual = values_of(name, src)
    torch.testing.assert_close(actual, values_of(name, src), rtol=0, atol=0)


@pytest.mark.parametrize("name", ["scatter_sum", "gather_coo"])
def test_the_meta_device(name):
    result = values_of(name, torch.ones(2, 6, device="meta"), INDEX.to("meta"))
    assert (result.shape, result.is_meta) == ((2, 6), True)


class Pooling(torch.nn.Module):
    def forward(self, src: torch.Tensor, index: torch.Tensor, indptr: torch.Tensor):
        size = indptr.size(0) - 1
        out = src.new_zeros(size, 2)
        before = out.sum()
        ours.scatter_add(ours.scatter_softmax(src, index, 0, size) * src, index, 0, out)
        peaks = ours.segment_max_csr(src, indptr)[0] * ours.scatter_mul(src, index, 0, None, size)
        spread = ours.gather_coo(out + peaks, index) + ours.utils.broadcast(index, src, 0)
        return spread + out.sum() - before


def assert_same_pooling(module):
    for index, indptr in [
        (INDEX, INDPTR),
        (tensor([0, 1, 1, 3, 6]), tensor([0, 1, 3, 3, 4, 4, 4, 5])),
    ] * 2:
        src = torch.randn(len(index), 2, requires_grad=True)
        results = [one(src, index, indptr) for one in (module, Pooling())]
        gradients = [torch.autograd.grad(one.square().sum(), src) for one in results]
        torch.testing.assert_close((results[0], gradients[0]), (results[1], gradients[1]))


@pytest.mark.usefixtures("route")
def test_a_scripted_module_can_be_saved():
    file = io.BytesIO()
    torch.jit.save(torch.jit.script(Pooling()), file)
    assert_same_pooling(torch.jit.load(io.BytesIO(file.getvalue())))


@pytest.mark.filterwarnings("ignore::torch.jit.TracerWarning")
def test_a_trace_serves_other_sizes():
    assert_same_pooling(torch.jit.trace(Pooling(), (torch.randn(6, 2), INDEX, INDPTR)))


def test_compiled_code_follows_the_route():
    torch.compiler.reset()
    compiled = torch.compile(Pooling(), backend="aot_eager", fullgraph=True, dynamic=True)
    for on_route in (on_torch, on_kernel):
        with on_route() as simulation:
            compiled(torch.randn(6, 2, requires_grad=True), INDEX, INDPTR)
            assert simulation is None or simulation.launches
            assert_same_pooling(compiled)
            with pytest.raises(IndexError, match="is -1"):
                compiled(torch.randn(6, 2, requires_grad=True), INDEX - 1, INDPTR)


@pytest.mark.usefixtures("route")
def test_export():
    count, bounds = (torch.export.Dim(name, min=3, max=2**40) for name in ("count", "bounds"))
    shapes = ({0: count}, {0: count}, {0: bounds})
    program = torch.export.export(
        Pooling(), (torch.randn(6, 2), INDEX, INDPTR), dynamic_shapes=shapes
    )
    assert_same_pooling(program.module())


@pytest.mark.usefixtures("route")
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda src: ours.gather_coo(src, INDEX + 1), "is 6, out of range"),
        (lambda src: ours.scatter_softmax(src, INDEX, dim_size=0), "out of range"),
        (lambda src: ours.scatter_sum(src, INDEX, dim_size=2**31), r"shorter than 2\^31"),
    ],
    ids=["gather", "no groups", "oversized"],
)
def test_compiled_code_keeps_the_checks(call, message):
    torch.compiler.reset()
    with pytest.raises(Exception, match=message):
        torch.compile(call, backend="aot_eager")(torch.ones(6))


INSTALLED = """
import importlib.metadata, importlib.util, sys, warnings, torch, ascend_scatter
assert "torch_scatter" not in sys.modules
with warnings.catch_warnings():
    warnings.simplefilter("error")
    ascend_scatter.torch_scatter.install()
    ascend_scatter.torch_scatter.install()
import torch_scatter.scatter
from torch_scatter import scatter, segment_csr
from torch_scatter.composite.softmax import scatter_softmax
from torch_scatter.scatter import broadcast
from torch_scatter.segment_coo import gather_coo
from torch_scatter.testing import devices, dtypes, grad_dtypes, reductions, tensor
assert callable(scatter) and importlib.util.find_spec("torch_scatter")
assert torch_scatter.composite.softmax.scatter_softmax is scatter_softmax
assert torch_scatter.utils.broadcast is broadcast
assert tensor([1.5], torch.int32, devices[0]).tolist() == [1]
for name in ("torch_scatter", "torch-scatter"):
    assert importlib.metadata.version(name) == torch_scatter.__version__ == "2.1.2"
assert importlib.metadata.version("numpy") == sys.modules["numpy"].__version__

import torch_geometric
assert torch_geometric.typing.WITH_TORCH_SCATTER
segment, src, ptr = torch_geometric.utils.segment, torch.arange(4.0), torch.tensor([0, 3, 3, 4])
for function in (segment, torch.jit.script(segment)):
    with ascend_scatter.simulate() as sim:
        print(function(src, ptr, "max"))
    assert sim.launches
assert torch.jit.script(torch_geometric.nn.GCNConv(2, 2))
"""


def test_install():
    assert succeed(sys.executable, "-c", INSTALLED).count("tensor([2., 0., 3.])") == 2
