"""Every use of a private or undocumented name of torch or torch_npu. No other module may name one.

Such a name can change in any release. So each is looked up only when a feature needs it, and a
change breaks only that feature, with an error that says so. Importing the package and a plain
eager call work without any of them.
"""

import functools
import re
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager
from operator import attrgetter
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

import torch
from torch import Tensor

if TYPE_CHECKING:
    Operator = torch._ops.OpOverload[..., Any]
else:
    Operator = Any

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")

_TRACING = "torch.compile and torch.export"

RELEASE = ".".join(torch.__version__.split(".")[:2])
"""Such as "2.7"."""


class TorchChangedError(RuntimeError):
    """The installed torch does not have a private name in the form that this package expects."""


def _needed_for(
    feature: str,
) -> Callable[[Callable[_Arguments, _Result]], Callable[_Arguments, _Result]]:
    def decorate(function: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
        @functools.wraps(function)
        def explained(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Result:
            try:
                return function(*args, **kwargs)
            except (AttributeError, ImportError, TypeError) as error:
                raise TorchChangedError(
                    f"ascend-scatter cannot support {feature} with torch {torch.__version__}, "
                    f"because a private part of torch has changed ({error}). Upgrade "
                    "ascend-scatter, or install a version of torch that its docs/install.md lists."
                ) from error

        return explained

    return decorate


# Autograd


@_needed_for("gradients, tensor subclasses and dispatch modes")
def below_autograd() -> AbstractContextManager[None]:
    """Inside this context, operators skip their autograd kernels."""
    context: AbstractContextManager[None] = torch._C._AutoDispatchBelowAutograd()
    return context


@_needed_for("gradients and DTensor")
def version_of(tensor: Tensor) -> int | None:
    """A number that changes with each write. An inference tensor has none."""
    return None if tensor.is_inference() else tensor._version


@_needed_for("gradients")
def base_of_view(tensor: Tensor) -> Tensor | None:
    return tensor._base


@_needed_for("gradients of views")
def autograd_can_update(view: Tensor) -> bool:
    autograd = torch._C._autograd
    return autograd._get_creation_meta(view) == autograd.CreationMeta.DEFAULT


# The torch.func transforms


@_needed_for("gradients")
def transforms_are_active() -> bool:
    return torch._C._are_functorch_transforms_active()


@_needed_for("gradients")
def is_wrapped_by_any_transform(tensor: Tensor) -> bool:
    """Also true for a batch of gradients from `torch.autograd.grad(is_grads_batched=True)`."""
    functorch = torch._C._functorch
    return functorch.is_legacy_batchedtensor(tensor) or functorch.is_functorch_wrapped_tensor(
        tensor
    )


@_needed_for("torch.func, or a tensor in place of a number")
def is_wrapped_by_vmap(tensor: Tensor) -> bool:
    return torch._C._functorch.is_batchedtensor(tensor)


@_needed_for("torch.func")
def is_wrapped_by_functionalize(tensor: Tensor) -> bool:
    return torch._C._functorch.is_functionaltensor(tensor)


# patch() and profile()

HAS_KERNEL_HANDLES = hasattr(torch.library, "get_kernel")
"""From torch 2.9 on, Python can hold a kernel, to call it or to keep it alive."""


@_needed_for("patch()")
def kernel_under_alias(operator: Operator, alias: torch.DispatchKey) -> Callable[..., Any]:
    """The kernel that torch has registered for a whole family of keys, such as Autograd."""
    call, without_overrides = operator._op_dk, torch._C.DisableTorchFunction

    def kernel(*args: Any, **kwargs: Any) -> Any:
        with without_overrides():
            return call(alias, *args, **kwargs)

    return kernel


@_needed_for("patch()")
def keys_after(key: torch.DispatchKey) -> torch.DispatchKeySet:
    return torch._C._dispatch_keyset_full_after(key)


@_needed_for("patch()")
def remove_kernels(library: torch.library.Library) -> None:
    library._destroy()


@_needed_for("patch()")
def clear_dispatch_cache(operator: Operator) -> None:
    operator._dispatch_cache.clear()


@_needed_for("patch()")
def put_operator() -> Operator:
    operator: Operator = torch.ops.aten._index_put_impl_.default
    return operator


@_needed_for("patch()")
def segment_backward_operator() -> Operator:
    operator: Operator = torch.ops.aten._segment_reduce_backward.default
    return operator


@_needed_for("patch()")
def bag_operators() -> tuple[Operator, ...]:
    """Forward with and without a backward pass; backward for the table, and for the weights."""
    aten = torch.ops.aten
    return (
        aten._embedding_bag.default,
        aten._embedding_bag_forward_only.default,
        aten._embedding_bag_backward.default,
        aten._embedding_bag_per_sample_weights_backward.default,
    )


@_needed_for("patch()")
def sparse_mm_operators() -> tuple[Operator, Operator]:
    """Without `reduce`, and with it."""
    return torch.ops.aten._sparse_mm.default, torch.ops.aten._sparse_mm.reduce


@_needed_for("patch() with COO matrices")
def stored_entries(matrix: Tensor) -> tuple[Tensor, Tensor]:
    """The indices and the values of a COO matrix that need not be coalesced."""
    return matrix._indices(), matrix._values()


# Tracing


@_needed_for(_TRACING)
def functionalization_mode() -> type:
    """The dispatch mode that replaces each write with an operator that returns a new tensor."""
    from torch._subclasses.functional_tensor import FunctionalTensorMode

    return FunctionalTensorMode


@_needed_for("patch() with a value for bad_indices")
def fake_mode() -> type:
    """The dispatch mode that computes the shapes of results while a compiler traces."""
    from torch._subclasses.fake_tensor import FakeTensorMode

    return FakeTensorMode


@_needed_for("patch() with skipped indices")
def is_functionalizing() -> bool:
    """Whether `functionalization_mode` is active."""
    return torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FUNCTIONAL) is not None


@_needed_for("torch.compile under patch()")
def is_functionalized(value: object) -> bool:
    """Whether this is a tensor that `functionalization_mode` is tracing."""
    from torch._subclasses.functional_tensor import FunctionalTensor

    return type(value) is FunctionalTensor


@_needed_for("torch.compile under patch()")
def guard_on_global(module: str, name: str) -> None:
    """If Dynamo is compiling a function, that code will be used only while this global variable
    has its present value."""
    from torch._dynamo.guards import GuardBuilder, install_guard
    from torch._dynamo.source import AttrSource
    from torch._dynamo.symbolic_convert import tls

    translator = getattr(tls, "current_tx", None)
    # A back end leaves the context while it traces graphs of its own, such as its patterns.
    if translator is not None and tracing_context() is not None:
        source = AttrSource(translator.import_source(module), name)
        install_guard(source.make_guard(GuardBuilder.EQUALS_MATCH))


def is_retracing_deferred_write() -> bool:
    """Whether the caller runs because a tracer has met a `deferred_write` in the graph that it was
    given. torch has no hook for that operator, so this looks at the stack."""
    rules = ("auto_functionalized_func", "auto_functionalized_v2_func")
    return any(frame.f_code.co_name in rules for frame, _ in traceback.walk_stack(None))


@_needed_for(_TRACING)
def is_wrapper_subclass(value: object) -> bool:
    """Whether this is a tensor that holds other tensors, as a DTensor does."""
    from torch.utils._python_dispatch import is_traceable_wrapper_subclass

    return is_traceable_wrapper_subclass(value)


@_needed_for(_TRACING)
def base_of_traced_view(tensor: Tensor) -> Tensor | None:
    from torch._higher_order_ops.auto_functionalize import get_base

    base: Tensor | None = get_base(tensor)
    return base


@_needed_for("torch.export")
def replace_traced_value(tensor: Tensor, value: Tensor) -> None:
    """Has the effect of `tensor.copy_(value)`, but adds no copy to the graph."""
    from torch._subclasses.functional_tensor import PythonFunctionalizeAPI

    tracer: Any = PythonFunctionalizeAPI()
    tracer.replace(tensor, tracer.unwrap_tensors(value))
    tracer.commit_update(tensor)


@_needed_for("compiled writes to views with dynamic shapes")
def graph_being_traced() -> torch.fx.Graph | None:
    from torch.fx.experimental.proxy_tensor import get_proxy_mode

    recorder = get_proxy_mode()
    return None if recorder is None else recorder.tracer.graph


@_needed_for("compiled writes to views with dynamic shapes")
def formula_of(number: torch.SymInt) -> Any:
    """Its SymPy expression."""
    return number.node.expr


@_needed_for("compiled writes to views with dynamic shapes")
def evaluate_formula(formula: Any, symbols: dict[Any, torch.SymInt]) -> Any:
    """Computes a SymPy expression from symbolic integers, so that the tracer records each step."""
    from torch.utils._sympy.interp import sympy_interp
    from torch.utils._sympy.reference import PythonReferenceAnalysis

    return sympy_interp(PythonReferenceAnalysis, symbols, formula)


@_needed_for("NumPy arrays or patch() in compiled code")
def assert_in_graph(condition: Tensor, message: str) -> None:
    torch._assert_async(condition, message)


@_needed_for("Inductor, npugraph_ex, or torch.compile under patch()")
def tracing_context() -> Any:
    """None unless a compiler is tracing."""
    return torch._guards.TracingContext.try_get()


# Profiles


@_needed_for("profile()")
def decomposing_modules() -> tuple[str, ...]:
    """Their names. In them, torch builds an operator from others for the meta device."""
    modules = (torch._decomp, torch._meta_registrations, torch._prims, torch._refs)
    return tuple(module.__name__ for module in modules)


@_needed_for("profile()")
def operators_named(pattern: str) -> list[Operator]:
    """Every overload whose full name starts with this regular expression."""
    names = (name for name in torch._C._dispatch_get_all_op_names() if re.match(pattern, name))
    paths = (name.replace("::", ".") + ("" if "." in name else ".default") for name in names)
    return [attrgetter(path)(torch.ops) for path in paths]


# The compilers' graph passes


@_needed_for("Inductor and npugraph_ex")
def passes_of_loaded_compilers() -> list[Any]:
    """For each compiler that is already imported, its last pass before it writes in place."""
    passes = []
    if inductor := sys.modules.get("torch._inductor.fx_passes.post_grad"):
        passes.append(inductor.pass_patterns[-1])
    if npugraph_ex := sys.modules.get("npugraph_ex.patterns.pattern_pass_manager"):
        passes.append(npugraph_ex._pattern_manager().pass_dict)
    return passes


@_needed_for("Inductor and npugraph_ex")
def add_to_pass(
    graph_pass: Any, operator: Operator, on_node: Callable[[torch.fx.Node], None]
) -> None:
    """The pass will call `on_node` for each node that calls `operator`."""
    from torch._inductor.pattern_matcher import CallFunctionVarArgs, register_graph_pattern

    def on_match(match: Any, *args: Any, **kwargs: Any) -> None:
        on_node(_matched_node(match))

    register_graph_pattern(CallFunctionVarArgs(operator), pass_dict=graph_pass)(on_match)


@_needed_for("Inductor and npugraph_ex")
def _matched_node(match: Any) -> torch.fx.Node:
    node: torch.fx.Node = match.nodes[0]
    return node


@_needed_for("Inductor and npugraph_ex")
def outputs_that_view_inputs() -> dict[int, int]:
    """For each output of the graph that is an input or a view of one: the number of that input."""
    context = tracing_context()
    record = context.fw_metadata if context else None
    if record is None:
        return {}
    return {
        place: info.base_idx
        for place, info in enumerate(record.output_info, record.num_mutated_inp_runtime_indices)
        if info.output_type.name in ("alias_of_input", "is_input")
    }


@_needed_for("Inductor and npugraph_ex")
def has_side_effect(node: torch.fx.Node) -> bool:
    return node.is_impure()


@_needed_for("Inductor and npugraph_ex")
def clone_of_fake(tensor: Any) -> Any:
    with tensor.fake_mode:
        return tensor.clone()


def copy_stream(source: torch.fx.Node, node: torch.fx.Node) -> None:
    """Makes `node` run on the same stream as `source`."""
    if "custom" in source.meta:
        node.meta["custom"] = source.meta["custom"]


def keep_strides_of_arguments(node: torch.fx.Node, fake_args_and_kwargs: Any) -> None:
    """Otherwise Inductor is free to give the arguments of `node` other strides."""
    node.meta["eager_input_vals"] = fake_args_and_kwargs


@_needed_for("Inductor and npugraph_ex")
def is_view_operator(target: object) -> bool:
    return getattr(target, "is_view", False) or target is torch.ops.aten._unsafe_view.default


@_needed_for("Inductor and npugraph_ex")
def deferred_write(base: torch.fx.Node) -> tuple[Any, dict[str, Any]]:
    """The operator that compilers turn into a write in place, and the keyword arguments that
    make `base` the `input` of that write."""
    from torch._higher_order_ops.auto_functionalize import auto_functionalized_v2

    return auto_functionalized_v2, {"_input_base_index": 0, "_all_bases": [base]}


def targets_of_deferred_write(node: torch.fx.Node) -> Any:
    """None if `node` is not such a write."""
    return node.kwargs.get("_all_bases")
