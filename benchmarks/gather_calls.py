"""The modelled time of the forms that gather their rows, beside their targets and their peers."""

import dataclasses
import functools
from dataclasses import dataclass

import torch
from torch import Tensor

import ascend_scatter
from ascend_scatter._forms.gathering import gather_call
from ascend_scatter._simulate import DEFAULT_CHIP
from ascend_scatter._tools.plans import chosen_offer
from ascend_scatter._tools.spreads import PADDED_SPREADS, SPREADS, Draw
from ascend_scatter._tools.workloads import Workload, modelled_us
from ceiling import BYTES_PER_US, ceiling_us

_REDUCTIONS = {"sum": "add", "mean": "mean", "amax": "max"}


@dataclass(frozen=True)
class GatherWorkload:
    by_offsets: bool
    result: tuple[int, int]
    source_rows: int
    pairs: int
    dtype: str
    weighted: bool
    reduce: str
    spread: str  # Of the destinations. The sources are even.
    target_us: float
    peer: str = ""

    def unfused(self) -> Workload:
        """The scatter that would follow a gather. It has the same ceiling."""
        kinds = (self.dtype, "int64", _REDUCTIONS[self.reduce], self.spread)
        return Workload(self.result, (self.pairs,), *kinds, 0, True)


_GRAPH = ((169343, 128), 169343, 1166243)
GATHER_CALLS = {
    "gcn_layer": GatherWorkload(False, *_GRAPH, "float32", True, "sum", "skewed", 1250),
    "csr_product": GatherWorkload(
        True, *_GRAPH, "float32", True, "sum", "uniform", 735, "734.6, a CSR product on an A3"
    ),
    "csr_product_half": GatherWorkload(
        True, *_GRAPH, "bfloat16", True, "sum", "uniform", 735, "1066.2, the same"
    ),
    "neighbour_max": GatherWorkload(
        False, (20000, 64), 20000, 200000, "float32", False, "amax", "ranked", 250
    ),
    "moe_combine": GatherWorkload(
        *(True, (32768, 512), 262144, 262144, "float16", True, "sum", "uniform", 320),
        "908.7, `moe_finalize_routing` on a 910B2",
    ),
    "moe_combine_wide": GatherWorkload(
        True, (8192, 1024), 32768, 32768, "float32", True, "sum", "uniform", 160, "179.5, the same"
    ),
    "embedding_bag": GatherWorkload(
        True, (4096, 64), 1000000, 204800, "float32", False, "mean", "uniform", 150
    ),
    "embedding_bag_backward": GatherWorkload(
        False, (1000000, 64), 4096, 204800, "float32", False, "sum", "skewed", 330
    ),
}


@dataclass(frozen=True)
class Outcome:
    strategy: str
    modelled_us: float
    over_ceiling: float


def _first_column(call: GatherWorkload, index: Tensor, terms: Tensor, include_self: bool) -> Tensor:
    """Of the right result. The terms are small whole numbers, so their sums are exact."""
    lands = index >= 0
    column = torch.zeros(call.result[0]).scatter_reduce_(
        0, index[lands], terms[lands], call.reduce, include_self=include_self
    )
    return column.to(getattr(torch, call.dtype))


def simulate(call: GatherWorkload) -> Outcome:
    generator, dtype = torch.Generator().manual_seed(0), getattr(torch, call.dtype)
    rows, width = call.result

    def small(*shape: int) -> Tensor:
        return torch.randint(1, 4, shape, generator=generator, dtype=torch.int8).to(dtype)

    index = SPREADS[call.spread](Draw((call.pairs,), 0, rows, generator)).contiguous()
    taken = torch.randint(call.source_rows, (call.pairs,), generator=generator)
    source, weights = small(call.source_rows, width), small(call.pairs) if call.weighted else None
    with ascend_scatter.simulate(checks=False) as simulation:
        if call.by_offsets:
            index = index.sort().values
            offsets = torch.searchsorted(index, torch.arange(rows + 1))
            result = ascend_scatter.gather_segments(
                source, taken, offsets, weights=weights, reduce=call.reduce
            )
        else:
            result = ascend_scatter.gather_scatter_(
                *(torch.zeros(call.result, dtype=dtype), index, source, taken),
                weights=weights,
                reduce=call.reduce,
                bad_indices="skip" if call.spread in PADDED_SPREADS else "auto",
            )
    terms = source[taken, 0].float() * (1 if weights is None else weights.float())
    torch.testing.assert_close(result[:, 0], _first_column(call, index, terms, not call.by_offsets))
    time_us = modelled_us(simulation.launches)
    return Outcome(simulation.launches[-1].strategy, time_us, time_us / ceiling_us(call.unfused()))


@functools.cache
def measure(name: str) -> Outcome:
    return simulate(GATHER_CALLS[name])


def over_ceiling(name: str, spread: str) -> float:
    return simulate(dataclasses.replace(GATHER_CALLS[name], spread=spread)).over_ceiling


def table() -> str:
    lines = [
        "| Call | Strategy | Modelled us | Target, us | Of the ceiling | A peer's measured us |",
        "|---|---|--:|--:|--:|---|",
    ]
    for name, call in GATHER_CALLS.items():
        found = measure(name)
        figures = f"{found.modelled_us:.0f} | {call.target_us} | {found.over_ceiling:.2f}"
        lines.append(f"| `{name}` | {found.strategy} | {figures} | {call.peer} |")
    return "\n".join(lines)


def fused_and_not(scatter_us: float) -> str:
    """For `gcn_layer`. `scatter_us` is the time of its scatter alone."""
    call = GATHER_CALLS["gcn_layer"]
    input, index, rows = call.unfused().without_data()
    weights = rows.new_empty(call.pairs)
    fused = gather_call(input, index, input, index, weights, "sum", True, "auto")
    offer = chosen_offer(fused, DEFAULT_CHIP)
    assert offer is not None
    # The gather and the product each read a row for every edge, and write one.
    apart_us = scatter_us + 4 * rows.nbytes / BYTES_PER_US
    lines = ["| Steps | Modelled us | Temporaries at their peak, MB |", "|---|--:|--:|"]
    for name, us, size in (
        ("`gather_scatter_`", measure("gcn_layer").modelled_us, offer.workspace_bytes),
        ("A gather, a product and `index_add_`", apart_us, 2 * rows.nbytes),
    ):
        lines.append(f"| {name} | {us:.0f} | {size / 1e6:.0f} |")
    return "\n".join(lines)


def report() -> bool:
    print(
        f"{table()}\n\n| Call | Worst spread | Its modelled time over the ceiling |\n|---|---|--:|"
    )
    held = all(measure(name).modelled_us <= call.target_us for name, call in GATHER_CALLS.items())
    for name, call in GATHER_CALLS.items():
        spreads = [one for one in SPREADS if one != "distinct" or call.pairs <= call.result[0]]
        ratios = {spread: over_ceiling(name, spread) for spread in spreads}
        worst = max(ratios, key=ratios.__getitem__)
        print(f"| `{name}` | {worst} | {ratios[worst]:.2f} |", flush=True)
        held &= ratios[worst] <= 1
    return held
