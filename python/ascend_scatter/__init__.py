"""Scatter operators for Huawei Atlas A2/A3. CPU tensors run the same kernel in a simulator.

Every public name is defined at the top level of this package, and must stay in its module, because
a pickle stores that module's path. To follow a call, start at `_forms/front_end.py`.
"""

from . import atb, reference, tf, torch_scatter
from ._elements import scatter_elements_v2
from ._gather import gather_scatter, gather_scatter_, gather_segments
from ._index_fill import index_fill, index_fill_
from ._index_put import index_put, index_put_
from ._patch import patch
from ._profile import profile
from ._segment_reduce import segment_reduce
from ._simulate import STRATEGIES, simulate
from ._torch_forms import (
    index_add,
    index_add_,
    index_copy,
    index_copy_,
    index_reduce,
    index_reduce_,
    scatter,
    scatter_,
    scatter_add,
    scatter_add_,
    scatter_reduce,
    scatter_reduce_,
)

__all__ = [
    "STRATEGIES",
    "atb",
    "gather_scatter",
    "gather_scatter_",
    "gather_segments",
    "index_add",
    "index_add_",
    "index_copy",
    "index_copy_",
    "index_fill",
    "index_fill_",
    "index_put",
    "index_put_",
    "index_reduce",
    "index_reduce_",
    "patch",
    "profile",
    "reference",
    "scatter",
    "scatter_",
    "scatter_add",
    "scatter_add_",
    "scatter_elements_v2",
    "scatter_reduce",
    "scatter_reduce_",
    "segment_reduce",
    "simulate",
    "tf",
    "torch_scatter",
]
