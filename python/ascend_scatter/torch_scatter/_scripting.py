"""Lets TorchScript compile a function that is not written in its subset of Python.

TorchScript compiles a call of an operator in its place, and that operator runs the function. So a
scripted call chooses its route when it runs, as any other call does. Saved programs contain the
operator's name and the order of its arguments.
"""

import functools
import inspect
import linecache
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor

from ascend_scatter._forms.docstrings import Function

_library = torch.library.Library("ascend_scatter", "FRAGMENT")

# `(a!)` tells TorchScript that the call writes `out`, and that its result can be that tensor.
_SCHEMA_TYPES: dict[object, str] = {
    Tensor: "Tensor",
    Tensor | None: "Tensor(a!)?",
    int: "int",
    int | None: "int?",
    float: "float",
    bool: "bool",
    str: "str",
}


def scriptable(function: Function) -> Function:
    """For a function whose first result is `out` or a new tensor."""
    signature = inspect.signature(function)
    arguments = [
        f"{_SCHEMA_TYPES[one.annotation]} {one.name}" for one in signature.parameters.values()
    ]
    result = "Tensor(a!)" if "out" in signature.parameters else "Tensor"
    results = result if signature.return_annotation is Tensor else f"({result}, Tensor)"
    return scriptable_as(f"({', '.join(arguments)}) -> {results}")(function)


def scriptable_as(schema: str) -> Callable[[Function], Function]:
    """`schema` has the arguments and the results, but no name."""

    def decorate(function: Function) -> Function:
        name = _library.define(f"_torch_scatter_{function.__name__}{schema}")
        # The second key comes before torch.func, which then sees the function's own steps.
        for key in ("CompositeImplicitAutograd", "FuncTorchDynamicLayerFrontMode"):
            _library.impl(name, function, key)
        vars(function)["__prepare_scriptable__"] = lambda: _caller_of(name, function)
        return function

    return decorate


@functools.cache
def _caller_of(operator: str, function: Callable[..., Any]) -> Any:
    """A function with the signature of `function`, which only calls the operator."""
    signature, file = inspect.signature(function), f"<ascend_scatter::{operator}>"
    lines = [
        f"def {function.__name__}{signature}:\n",
        f"    return torch.ops.ascend_scatter.{operator}({', '.join(signature.parameters)})\n",
    ]
    linecache.cache[file] = (0, None, lines, file)  # TorchScript reads the source from here.
    names: dict[str, Any] = {"__name__": function.__module__, "torch": torch}
    exec(compile("".join(lines), file, "exec"), names)
    return names[function.__name__]
