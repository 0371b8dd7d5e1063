"""The functions of torch_scatter 2.1.2, on the kernel or on torch. See docs/torch-scatter.md."""

import sys
import warnings

from . import _metadata, composite
from . import utils as utils
from .composite import scatter_log_softmax, scatter_logsumexp, scatter_softmax, scatter_std
from .scatter import (
    scatter,
    scatter_add,
    scatter_max,
    scatter_mean,
    scatter_min,
    scatter_mul,
    scatter_sum,
)
from .segment_coo import (
    gather_coo,
    segment_add_coo,
    segment_coo,
    segment_max_coo,
    segment_mean_coo,
    segment_min_coo,
    segment_sum_coo,
)
from .segment_csr import (
    gather_csr,
    segment_add_csr,
    segment_csr,
    segment_max_csr,
    segment_mean_csr,
    segment_min_csr,
    segment_sum_csr,
)

__version__ = _metadata.VERSION
cuda_version = -1  # What a build of torch_scatter without CUDA has.
__all__ = [
    "gather_coo",
    "gather_csr",
    "install",
    "scatter",
    "scatter_add",
    "scatter_log_softmax",
    "scatter_logsumexp",
    "scatter_max",
    "scatter_mean",
    "scatter_min",
    "scatter_mul",
    "scatter_softmax",
    "scatter_std",
    "scatter_sum",
    "segment_add_coo",
    "segment_add_csr",
    "segment_coo",
    "segment_csr",
    "segment_max_coo",
    "segment_max_csr",
    "segment_mean_coo",
    "segment_mean_csr",
    "segment_min_coo",
    "segment_min_csr",
    "segment_sum_coo",
    "segment_sum_csr",
]

# `testing` is not here: the import system finds it when a test asks for it.
_SUBMODULES = ("composite", "scatter", "segment_coo", "segment_csr", "utils")
_PARTS_OF_COMPOSITE = ("logsumexp", "softmax", "std")


def install() -> None:
    """Makes `import torch_scatter` and its submodules give this module, for the whole process.

    Call it before importing a library that looks for torch_scatter, such as PyTorch Geometric.

    Example:
        >>> import subprocess, sys
        >>> program = "import ascend_scatter as a; a.torch_scatter.install(); import torch_scatter"
        >>> subprocess.run([sys.executable, "-c", program]).returncode
        0
    """
    ours = sys.modules[__name__]
    if sys.modules.get("torch_scatter") is ours:
        return
    # PyTorch Geometric imports torch before it looks for torch_scatter.
    has_looked = hasattr(sys.modules.get("torch_geometric.typing"), "WITH_TORCH_SCATTER")
    for name, is_late in (
        ("torch_scatter", "torch_scatter" in sys.modules),
        ("torch_geometric", has_looked),
    ):
        if is_late:
            message = f"{name} was imported before install(), so what it has found stays in use"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    sys.modules["torch_scatter"] = ours
    for name in _SUBMODULES:
        sys.modules[f"torch_scatter.{name}"] = sys.modules[f"{__name__}.{name}"]
    for name in _PARTS_OF_COMPOSITE:
        sys.modules[f"torch_scatter.composite.{name}"] = composite
        setattr(composite, name, composite)
    sys.meta_path.insert(0, _metadata.MetadataFinder())
