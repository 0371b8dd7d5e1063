"""Synthetic calls, described by their shapes: the benchmark set, and what `explain` is given."""

import math
from dataclasses import dataclass

import torch

from ascend_scatter import _native
from ascend_scatter._forms.torch_arguments import REDUCES
from ascend_scatter._ops.call import OPERATOR_NAMES, Call, native_call
from ascend_scatter._ops.operators import scatter
from ascend_scatter._ops.policies import AUTO_ASCENDING
from ascend_scatter._simulate import DEFAULT_CHIP, Launch, simulate

from .huawei_times import Time
from .plans import chosen_offer, describe_layout
from .routes import route_of
from .spreads import PADDED_SPREADS, SPREADS, Draw
from .torch_calls import TorchCall

DISTRIBUTIONS = tuple(SPREADS)

# torch's function for elements, and its function for rows, where they need no `reduce`.
_TORCH_FUNCTIONS = {"none": ("scatter", "index_copy"), "add": ("scatter_add", "index_add")}

Operands = tuple[torch.Tensor, torch.Tensor, torch.Tensor]


@dataclass(frozen=True)
class Workload:
    input: tuple[int, ...]
    indices: tuple[int, ...]
    dtype: str
    index_dtype: str
    reduction: str
    distribution: str
    axis: int = -1
    rows: bool = False  # One index per row, as in index_add.
    chip: str = DEFAULT_CHIP
    include_self: bool = True
    layout: str = "contiguous"  # Or "strided_index", or "transposed_updates".
    ascending: bool = False  # The call promises sorted indices, as `segment_coo` does.

    @property
    def updates(self) -> tuple[int, ...]:
        if not self.rows:
            return self.indices
        axis = self.axis % len(self.input)
        return (*self.input[:axis], math.prod(self.indices), *self.input[axis + 1 :])

    def call(self, operands: Operands) -> Call:
        policy = "skip" if self.distribution in PADDED_SPREADS else "auto"
        policy = AUTO_ASCENDING if self.ascending else policy
        options = (self.axis, int(self.rows), self.reduction, self.include_self, None, policy)
        input, indices, updates = operands
        return Call(input, indices, updates, None, *options, OPERATOR_NAMES)

    def torch_call(self, operands: Operands) -> TorchCall:
        """The same call, as a user of torch would make it."""
        input, indices, updates = operands
        args = (input, self.axis, indices, updates)
        reduce = next((name for name, own in REDUCES.items() if own == self.reduction), None)
        if self.reduction in _TORCH_FUNCTIONS and (self.include_self or reduce is None):
            return TorchCall(_TORCH_FUNCTIONS[self.reduction][self.rows], args, {})
        function = "index_reduce" if self.rows and reduce != "sum" else "scatter_reduce"
        return TorchCall(function, (*args, reduce), {"include_self": self.include_self})

    def huawei_time(self) -> Time | None:
        call = self.torch_call(self.without_data())
        return route_of(call).time(call, self.chip)

    def without_data(self) -> Operands:
        shapes = (self.input, self.indices, self.updates)
        dtypes = (self.dtype, self.index_dtype, self.dtype)
        input, indices, updates = (
            torch.empty(shape, dtype=getattr(torch, dtype), device="meta")
            for shape, dtype in zip(shapes, dtypes, strict=True)
        )
        return self._laid_out(input, indices, updates)

    def native_call(self) -> _native.Call:
        """It can be planned, but not run."""
        return native_call(self.call(self.without_data()), describe_layout)

    def plan(self) -> _native.Offer:
        offer = chosen_offer(self.call(self.without_data()), self.chip)
        if offer is None:
            raise ValueError("this call is empty, so it has no plan")
        return offer

    def make_operands(self) -> Operands:
        """Seeded. Updates are small whole numbers, whose sums are exact in any order."""
        generator = torch.Generator().manual_seed(0)
        dtype = getattr(torch, self.dtype)
        updates = torch.randint(1, 4, self.updates, generator=generator, dtype=torch.int8)
        indices = self._make_indices(generator).to(getattr(torch, self.index_dtype))
        input = torch.zeros(self.input, dtype=dtype)
        return self._laid_out(input, indices.contiguous(), updates.to(dtype))

    def _make_indices(self, generator: torch.Generator) -> torch.Tensor:
        if math.prod(self.indices) == 0:
            return torch.zeros(self.indices, dtype=torch.int64)
        axis = 0 if self.rows else self.axis
        return SPREADS[self.distribution](
            Draw(self.indices, axis, self.input[self.axis], generator)
        )

    def _laid_out(
        self, input: torch.Tensor, indices: torch.Tensor, updates: torch.Tensor
    ) -> Operands:
        if self.layout == "strided_index":
            indices = torch.stack([indices, indices], -1)[..., 0]
        if self.layout == "transposed_updates":
            updates = updates.movedim(self.axis, -1).contiguous().movedim(-1, self.axis)
        return input, indices, updates

    def simulate(
        self, operands: Operands, strategy: str | None = None, prices: str = "expected"
    ) -> list[Launch]:
        with simulate(self.chip, checks=False, strategy=strategy, prices=prices) as simulation:
            scatter(*self.call(operands))
        return simulation.launches


def modelled_us(launches: list[Launch]) -> float:
    return sum(launch.modelled_us for launch in launches)


WORKLOADS = {
    "top_p_unsort": Workload((32, 128256), (32, 128256), "float32", "int64", "none", "distinct"),
    "top_p_unsort_small": Workload((8, 32000), (8, 32000), "float32", "int64", "none", "distinct"),
    "penalty_counts": Workload((64, 151937), (64, 2048), "int32", "int64", "add", "skewed"),
    "top_k_write_back": Workload((64, 151936), (64, 50), "float32", "int64", "none", "distinct"),
    "moe_mask": Workload((8192, 256), (8192, 8), "bfloat16", "int64", "none", "distinct"),
    "moe_counts": Workload((256,), (65536,), "int32", "int32", "add", "skewed"),
    "one_hot": Workload((8192, 1000), (8192, 1), "float32", "int64", "none", "uniform"),
    "histogram": Workload((1024,), (1048576,), "float32", "int32", "add", "uniform"),
    "dense_add": Workload((8192, 8192), (8192, 4096), "float16", "int32", "add", "uniform"),
    "dense_unaligned": Workload((1009, 1021), (1009, 511), "float16", "int32", "none", "uniform"),
    "sparse_long_row": Workload((1048583,), (1048,), "float32", "int32", "none", "uniform"),
    "short_leading_axis": Workload(
        (3, 1013013), (2, 1013013), "float32", "int32", "none", "uniform", axis=0
    ),
    "dense_leading_axis": Workload(
        (1537, 769), (769, 769), "float32", "int32", "add", "uniform", axis=0
    ),
    "gnn_aggregation": Workload(
        (169343, 128), (1166243,), "float32", "int64", "add", "skewed", axis=0, rows=True
    ),
    "embedding_gradient": Workload(
        (32000, 4096), (8192,), "bfloat16", "int64", "add", "skewed", axis=0, rows=True
    ),
    "kv_cache_write": Workload(
        (5242880, 256),
        (16384,),
        "bfloat16",
        "int32",
        "none",
        "distinct",
        axis=0,
        rows=True,
        chip="Ascend910B3",
    ),
}
