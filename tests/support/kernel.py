"""Runs the kernel with checks on, and holds it to the reference."""

import contextlib

import torch

from ascend_scatter import STRATEGIES, _native, scatter_elements_v2, simulate
from ascend_scatter._ops import operators
from ascend_scatter._ops.call import OPERATOR_NAMES, describe_memory
from ascend_scatter._ops.policies import SKIP_ASCENDING
from support.tensors import (
    assert_same,
    assert_within_rounding,
    bits,
    expected,
    expected_positions,
    reorders,
    values,
)

CHIPS = {"Ascend910B2": 48, "Ascend910B3": 40}
# These take only indices that ascend, or only narrow rows. They have tests of their own.
GENERAL_STRATEGIES = tuple(name for name in STRATEGIES if name not in ("segments", "narrow_rows"))
REDUCING_RUNS = ("sorted", "merged")
# An odd count leaves the tensor off every block boundary.
_GUARD_ELEMENTS = 67


def small_chip(cores, ub_bytes, strategy=None):
    """Lets small inputs cross many tiles."""
    simulation = simulate(strategy=strategy)
    simulation._simulator.platform.vector_cores = cores
    simulation._simulator.platform.ub_bytes = ub_bytes
    return simulation


@contextlib.contextmanager
def deterministic(mode=True):
    torch.use_deterministic_algorithms(mode)
    try:
        yield
    finally:
        torch.use_deterministic_algorithms(False)


def should_serve(strategy, dtype, reduction, include_self=True):
    if strategy == "select":
        counts = reduction == "mean" or (reduction != "none" and not include_self)
        return dtype != torch.int64 and not counts
    if strategy == "segments":
        as_int32 = dtype == torch.int32 and reduction != "mean"
        return reduction != "none" and (dtype.is_floating_point or as_int32)
    if strategy == "narrow_rows":
        return reduction not in ("none", "mean") and (
            dtype.is_floating_point or dtype == torch.int32
        )
    if strategy in REDUCING_RUNS and not dtype.is_floating_point:
        return reduction != "mean" and (dtype, reduction) != (torch.int64, "mul")
    return True


def suited(strategy, indices):
    """`transposed` needs lanes that share their indices. These lanes are on axis 0."""
    return indices[:1].expand_as(indices) if strategy == "transposed" else indices


def serves(strategy, run):
    """Calls `run`, and returns False if the forced strategy declines."""
    try:
        run()
    except ValueError as error:
        if f"strategy '{strategy}' cannot serve" not in str(error):
            raise
        return False
    return True


def plan_of(chip, operands, axis, reduction, strategy):
    call = _native.Call(*map(describe_memory, operands), OPERATOR_NAMES)
    call.axis, call.reduction = axis, reduction
    return next(offer.text for offer in chip._simulator.offers(call) if offer.strategy == strategy)


def whole_storage(tensor):
    return tensor.new_empty(0).set_(tensor.untyped_storage())


def guarded(tensor):
    buffer = values((tensor.numel() + 2 * _GUARD_ELEMENTS,), tensor.dtype)
    return buffer[_GUARD_ELEMENTS:-_GUARD_ELEMENTS].view(tensor.shape).copy_(tensor)


def check(simulation, input, indices, updates, axis, reduction, **options):
    """Also shows that no byte of storage outside `input` changes. Returns the last launch."""
    before = input.clone()
    storage = whole_storage(input)
    wanted_storage = storage.clone()
    with simulation:
        if options.get("bad_indices") == SKIP_ASCENDING:  # No public function takes this.
            operators.scatter(
                input,
                indices,
                updates,
                0,
                axis,
                0,
                reduction,
                True,
                None,
                SKIP_ASCENDING,
                OPERATOR_NAMES,
            )
        else:
            assert scatter_elements_v2(input, indices, updates, axis, reduction, **options) is input
    launch = simulation.launches[-1]
    if reorders(launch.strategy, input.dtype, reduction):
        assert_within_rounding(input, before, indices, updates, axis, reduction, **options)
    else:
        assert_same(input, expected(before, indices, updates, axis, reduction, **options))
    wanted_storage.as_strided(input.shape, input.stride(), input.storage_offset()).copy_(input)
    assert torch.equal(bits(storage), bits(wanted_storage)), "a guard byte changed"
    return launch


def check_positions(simulation, input, indices, updates, axis, reduction, bad_indices="skip"):
    with simulation:
        values, positions = operators.pick(
            input, indices, updates, axis, reduction, bad_indices, OPERATOR_NAMES
        )
    wanted = expected_positions(input, indices, updates, axis, reduction, bad_indices=bad_indices)
    # Which zero wins is unspecified.
    torch.testing.assert_close(values, wanted[0], rtol=0, atol=0, equal_nan=True)
    assert_same(positions, wanted[1])
