"""gather_scatter and gather_segments, against a gather, a product and a scatter in turn."""

import pytest
import torch
from torch import tensor

import ascend_scatter
from ascend_scatter import gather_scatter, gather_scatter_, gather_segments, simulate
from support.inductor import inductor_passes, without_caches  # noqa: F401
from support.kernel import deterministic
from support.memory import peak_tensor_bytes
from support.tensors import assert_same

REDUCES = ["sum", "mean", "amax", "amin", None]


def test_known_values():
    rows, weights = tensor([[1.0], [10]]), tensor([2.0, 3, 4])
    summed = gather_scatter(
        torch.zeros(2, 1), tensor([1, 1, 0]), rows, tensor([0, 1, 1]), weights=weights
    )
    assert summed.tolist() == [[40], [32]]
    means = gather_segments(rows, tensor([1, 0, 1]), tensor([0, 1, 1, 3]), reduce="mean")
    assert means.tolist() == [[10], [0], [5.5]]


def test_products_are_float32_and_the_result_rounds_once():
    """Each product is 257, which bfloat16 cannot hold."""
    source, index = torch.ones(1, 1, dtype=torch.bfloat16), torch.zeros(3, dtype=torch.int64)
    result = gather_segments(source, index, tensor([0, 3]), weights=torch.full((3,), 257.0))
    assert result.item() == 772


def test_deterministic_mode_sums_in_the_order_of_the_pairs():
    source, taken, weights = torch.randn(50, 3), torch.randint(50, (9000,)), torch.randn(9000)
    wanted = torch.zeros(3)
    for row in source[taken] * weights[:, None]:
        wanted += row
    with deterministic():
        by_offsets = gather_segments(source, taken, tensor([0, 9000]), weights=weights)
        by_index = gather_scatter(torch.zeros(1, 3), taken * 0, source, taken, weights=weights)
    assert_same(by_offsets[0], wanted)
    assert_same(by_index[0], wanted)


def unfused(input, index, source, taken, weights=None, reduce="sum", include_self=True, **policy):
    wraps = policy.get("bad_indices") == "wrap"
    if wraps:
        index, taken = index % len(input), taken % len(source)
    good = (index >= 0) & (index < len(input)) & (taken >= 0) & (taken < len(source))
    rows = source[taken[good]]
    if weights is not None:
        rows = rows * weights[good].view(*weights[good].shape, *[1] * (rows.dim() - weights.dim()))
    index = index[good].view(-1, *[1] * (rows.dim() - 1)).expand_as(rows)
    if reduce is None:
        return ascend_scatter.scatter(input, 0, index, rows)
    return ascend_scatter.scatter_reduce(input, 0, index, rows, reduce, include_self=include_self)


def operands(weights=0, bad_indices="auto"):
    """`weights` is their rank. The values have ties."""
    low, extra = {"skip": (-1, 1), "wrap": (-5, 0)}.get(bad_indices, (0, 0))
    input, source = (torch.randint(4, (rows, 2, 3)).float().requires_grad_() for rows in (7, 5))
    index, taken = torch.randint(low, 6 + 2 * extra, (20,)), torch.randint(low, 5 + extra, (20,))
    factors = torch.randn((20, 2)[:weights], requires_grad=True) if weights else None
    return input, index, source, taken, factors


def two_derivatives(result, *operands):
    leaves = [one for one in operands if one is not None and one.requires_grad]
    first = torch.autograd.grad(
        result.sin().sum(), leaves, create_graph=True, materialize_grads=True
    )
    penalty = sum(one.square().sum() for one in first)
    return result, first, torch.autograd.grad(penalty, leaves, materialize_grads=True)


def assert_close(actual, wanted):
    torch.testing.assert_close(actual, wanted, rtol=1e-4, atol=1e-4)


KINDS = [(reduce, 0) for reduce in REDUCES] + [
    (how, rank) for how in REDUCES[:2] for rank in (1, 2)
]


@pytest.mark.parametrize("bad_indices", ["auto", "raise", "skip", "wrap"])
@pytest.mark.parametrize("include_self", [True, False])
@pytest.mark.parametrize(("reduce", "weights"), KINDS)
@pytest.mark.parametrize("in_place", [False, True])
def test_values_and_two_derivatives(in_place, reduce, weights, include_self, bad_indices):
    input, *rest, weights = all_operands = operands(weights, bad_indices)
    options = {"reduce": reduce, "include_self": include_self, "bad_indices": bad_indices}
    form, target = (gather_scatter_, input * 1) if in_place else (gather_scatter, input)
    result = form(target, *rest, weights=weights, **options)
    assert (result is target) == in_place
    wanted = unfused(*all_operands, **options)
    assert_close(two_derivatives(result, *all_operands), two_derivatives(wanted, *all_operands))


@pytest.mark.parametrize("bad_indices", ["auto", "skip", "wrap"])
@pytest.mark.parametrize(("reduce", "weights"), [kind for kind in KINDS if kind[0]])
def test_segments_and_two_derivatives(reduce, weights, bad_indices):
    """The first two entries and the last are in no segment."""
    _, _, source, taken, weights = operands(weights, bad_indices)
    offsets = tensor([2, 2, 9, 10, 10, 19])
    index = torch.searchsorted(offsets, torch.arange(20), right=True) - 1
    options = {"reduce": reduce, "bad_indices": bad_indices}
    result = gather_segments(source, taken, offsets, weights=weights, **options)
    index = index.masked_fill((index < 0) | (index > 4), 5)
    wanted = unfused(
        torch.zeros(6, 2, 3), index, source, taken, weights, include_self=False, **options
    )
    assert_close(
        two_derivatives(result, source, weights), two_derivatives(wanted[:5], source, weights)
    )


def test_a_skipped_pair_gives_no_nan_to_any_gradient():
    source = tensor([[torch.inf], [2.0]], requires_grad=True)
    weights = tensor([torch.nan, 3.0, torch.nan], requires_grad=True)
    pairs = (tensor([-1, 0, 0]), source, tensor([0, 1, -1]))
    result = gather_scatter(torch.zeros(1, 1), *pairs, weights=weights, bad_indices="skip")
    of_source, of_weights = torch.autograd.grad(result, (source, weights))
    assert (result.item(), of_source.tolist(), of_weights.tolist()) == (6, [[0], [3]], [0, 2, 0])


@pytest.mark.parametrize("weights_dtype", [torch.float16, torch.float32])
def test_gradients_have_the_types_of_their_operands(weights_dtype):
    source = torch.ones(3, 4, dtype=torch.float16, requires_grad=True)
    weights = torch.ones(2, dtype=weights_dtype, requires_grad=True)
    gather_segments(source, tensor([2, 2]), tensor([0, 2]), weights=weights).sum().backward()
    assert_same(source.grad[:, 0], tensor([0, 0, 2], dtype=torch.float16))
    assert_same(weights.grad, tensor([4, 4], dtype=weights_dtype))


@pytest.mark.parametrize(("rows", "source_rows", "pairs"), [(0, 3, 2), (3, 0, 2), (3, 3, 0)])
@pytest.mark.parametrize("reduce", ["mean", "amax"])
def test_empty_operands(reduce, rows, source_rows, pairs):
    input, source = (torch.ones(size, 2, requires_grad=True) for size in (rows, source_rows))
    index = torch.zeros(pairs, dtype=torch.int64)
    result = gather_scatter(input, index, source, index, reduce=reduce, bad_indices="skip")
    result.sum().backward()
    assert_close((result, input.grad, source.grad), (input, input.detach(), source.detach() * 0))
    if pairs:
        with pytest.raises(IndexError, match="out of range"):
            gather_scatter(input, index, source, index)


def test_operands_may_be_any_views():
    edges, weights = torch.randint(6, (40, 2)), torch.randn(3, 40).T
    for rows in 6, 100:
        input, source = (
            torch.randn(4, 3, 6).permute(2, 1, 0),
            torch.randn(4, 3, rows).permute(2, 1, 0),
        )
        wanted = unfused(input, edges[:, 0], source, edges[:, 1], weights)
        assert_close(
            gather_scatter_(input, edges[:, 0], source, edges[:, 1], weights=weights), wanted
        )


def test_a_lazily_negated_view():
    negated = torch.complex(torch.ones(2, 1), tensor([[1.0], [2]])).conj().imag
    assert gather_scatter_(torch.zeros(1, 1), tensor([0]), negated, tensor([1])).item() == -2
    assert gather_scatter_(negated, tensor([0]), torch.ones(1, 1), tensor([0])).tolist() == [
        [0],
        [-2],
    ]


def test_an_overwrite_takes_raw_types():
    source = torch.randn(3, 2, dtype=torch.float64)
    result = gather_scatter(
        torch.zeros_like(source), tensor([0, 0]), source, tensor([1, 2]), reduce=None
    )
    assert torch.equal(result[0], source[2])


@pytest.mark.parametrize("reduce", ["sum", "mean"])
@pytest.mark.parametrize("by_offsets", [False, True])
def test_no_pass_holds_a_row_for_each_pair(by_offsets, reduce):
    pairs, width = 100000, 512
    source, weights = (
        torch.randn(64, width, requires_grad=True),
        torch.randn(pairs, requires_grad=True),
    )
    index, taken = torch.randint(64, (2, pairs))

    def step():
        if by_offsets:
            result = gather_segments(
                source, taken, tensor([0, 9, pairs]), weights=weights, reduce=reduce
            )
        else:
            result = gather_scatter(
                source.detach(), index, source, taken, weights=weights, reduce=reduce
            )
        result.sum().backward()

    assert peak_tensor_bytes(step) < pairs * width * 4 / 3


def test_in_place_copies_nothing_and_bumps_the_version():
    input, index, source = torch.zeros(100000, 8), tensor([3]), torch.ones(4, 8)
    assert peak_tensor_bytes(lambda: gather_scatter_(input, index, source, index)) < 1000
    assert (input._version, input.sum()) == (1, 8)


def test_sorted_pairs_are_not_sorted_again():
    taken, offsets = torch.randint(99, (20000,)), torch.arange(0, 20001, 10)
    with simulate(checks=False) as simulation:
        gather_segments(torch.ones(99, 64), taken, offsets)
    assert simulation.launches[-1].strategy == "segments"


def arguments(**changes):
    index = tensor([0, 1, 1])
    usual = {"input": torch.zeros(2, 2, 3), "index": index, "source": torch.ones(4, 2, 3)}
    return usual | {"source_index": index} | changes


INTEGERS = {"input": torch.zeros(2, 3).int(), "source": torch.ones(4, 3).int()}
REFUSALS = [
    ({"source": [1]}, TypeError, "source must be a torch.Tensor"),
    ({"weights": 2.0}, TypeError, "weights must be a torch.Tensor"),
    ({"source": torch.ones(4, 2, 3).half()}, TypeError, "source has dtype float16, but input"),
    ({"source_index": torch.ones(3)}, TypeError, "the dtype of source_index is 'float32'"),
    ({"weights": torch.ones(3).half()}, TypeError, "weights has dtype float16"),
    (INTEGERS | {"weights": torch.ones(3)}, TypeError, "weights are only for floats"),
    ({"weights": torch.ones(3), "reduce": "amax"}, ValueError, "only for a sum or a mean"),
    ({"weights": torch.ones(4)}, ValueError, r"weights has shape \[4\]"),
    ({"weights": torch.ones(3, 3)}, ValueError, r"weights has shape \[3, 3\]"),
    ({"weights": torch.ones(3, device="meta")}, ValueError, "weights is on device meta"),
    ({"source": torch.ones(4, 6)}, ValueError, "rows of the same shape"),
    ({"source": tensor(1.0), "input": tensor(1.0)}, ValueError, "rows of the same shape"),
    ({"source_index": tensor([0])}, ValueError, "vectors of the same length"),
    ({"index": tensor([[0, 1, 1]])}, ValueError, "vectors of the same length"),
    ({"reduce": "prod"}, ValueError, "must be one of: sum, mean, amax, amin, None"),
    ({"bad_indices": "_skip_ascending"}, ValueError, "must be one of: auto"),
    ({"index": tensor([0, 2, 1])}, IndexError, r"^index\[1\] is 2, .* of input, which has size 2"),
    (
        {"source_index": tensor([0, 1, -1])},
        IndexError,
        r"^source_index\[2\] is -1, .* of source, .* 4",
    ),
]


@pytest.mark.parametrize("form", [gather_scatter, gather_scatter_])
@pytest.mark.parametrize(("changes", "error", "message"), REFUSALS)
def test_refusals(changes, error, message, form):
    given = arguments(**changes)
    before = given["input"].clone()
    with pytest.raises(error, match=message):
        form(**given)
    assert torch.equal(given["input"], before)


def test_in_place_refuses_to_read_what_it_writes():
    x, index = torch.ones(3, 3), tensor([0, 1, 2])
    with pytest.raises(ValueError, match="input overlaps source"):
        gather_scatter_(x, index, x, index)
    with pytest.raises(ValueError, match="input overlaps weights"):
        gather_scatter_(x, index, x.clone(), index, weights=x[0])
    with pytest.raises(ValueError, match="input overlaps source"):
        gather_scatter_(x, index, x, index, weights=torch.ones(3, requires_grad=True))
    assert gather_scatter(x, index, x, index).eq(2).all()


@pytest.mark.parametrize("bad_indices", ["auto", "skip"])
@pytest.mark.parametrize("offsets", [[0, 3, 1], [0, 4], [-1, 3]])
def test_wrong_offsets_are_an_error(offsets, bad_indices):
    with pytest.raises(IndexError, match="offsets"):
        gather_segments(torch.ones(2), tensor([0, 1, 1]), tensor(offsets), bad_indices=bad_indices)


def test_a_large_result_is_not_allocated_for_a_wrong_call():
    source, index = torch.ones(1, 1).expand(1, 2**40), tensor([0])
    with pytest.raises(ValueError, match="weights has shape"):
        gather_segments(source, index, tensor([0, 1]), weights=torch.ones(2))


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
def test_transforms_are_refused():
    input, index, source, taken, _ = (one if one is None else one.detach() for one in operands())

    def total(rows):
        return gather_scatter_(input.clone(), index, rows, taken).sum()

    for transform in torch.func.grad, torch.func.jacfwd, lambda f: lambda x: torch.vmap(f)(x[None]):
        with pytest.raises(NotImplementedError, match=r"torch\.func"):
            transform(total)(source)


class Layer(torch.nn.Module):
    def forward(self, input, index, source, taken, weights):
        mixed = gather_scatter(input, index, source, taken, weights=weights, reduce="mean")
        gather_scatter_(mixed[1:], taken, source, taken, reduce="amax", bad_indices="skip")
        offsets = (index[None] < torch.arange(4)[:, None]).sum(1)
        return mixed[:3] + gather_segments(source, taken, offsets, weights=weights)


def with_gradients(function, *operands):
    result = function(*operands)
    return result, torch.autograd.grad(result.sin().sum(), operands[::2])


@pytest.mark.parametrize("dynamic", [False, True])
@pytest.mark.parametrize("backend", ["aot_eager", inductor_passes], ids=["aot_eager", "inductor"])
def test_compiled(backend, dynamic):
    torch.compiler.reset()
    compiled = torch.compile(Layer(), backend=backend, fullgraph=True, dynamic=dynamic)
    input, index, source, taken, weights = operands(2)
    for count in 20, 11:
        index, taken, weights = (one[:count].detach().clone() for one in (index, taken, weights))
        given = (input, index, source, taken, weights.requires_grad_())
        with torch._dynamo.config.patch(error_on_recompile=dynamic):
            assert_close(with_gradients(compiled, *given), with_gradients(Layer(), *given))


@pytest.mark.parametrize("decomposed", [False, True])
def test_exported_and_saved(decomposed, tmp_path):
    given, pairs = operands(2), {0: torch.export.Dim("pairs", max=1000)}
    program = torch.export.export(Layer(), given, dynamic_shapes=(None, pairs, None, pairs, pairs))
    torch.export.save(program.run_decompositions() if decomposed else program, tmp_path / "a.pt2")
    loaded = torch.export.load(tmp_path / "a.pt2").module()
    input, index, source, taken, weights = given
    given = (input, index[:9], source, taken[:9], weights[:9])
    assert_close(with_gradients(loaded, *given), with_gradients(Layer(), *given))
