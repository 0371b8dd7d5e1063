"""Docstrings for families of public functions, whose arguments mean the same in each."""

import inspect
import textwrap
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def describe(
    function: Function, summary: str, arguments: Mapping[str, str], example: list[str]
) -> Function:
    """`arguments` may describe more than `function` takes. `example` has the lines of a doctest."""
    described = [
        textwrap.fill(f"{name}: {arguments[name]}", 92, subsequent_indent="    ")
        for name in inspect.signature(function).parameters
    ]
    args, lines = (textwrap.indent("\n".join(part), "    ") for part in (described, example))
    function.__doc__ = f"{summary}\n\nArgs:\n{args}\n\nExample:\n{lines}\n"
    return function


def rename(function: Function, name: str) -> Function:
    """For an inner function that becomes public. Pickle finds a function by its name, and
    torch.compile counts recompilations per code object."""
    function.__name__ = function.__qualname__ = name
    function.__code__ = function.__code__.replace(co_name=name)
    return function
