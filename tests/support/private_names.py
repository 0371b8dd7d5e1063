"""Finds the private names that a Python file takes from other packages."""

import ast
import re

# Our operators and attributes, and documented names of Python.
NOT_FOREIGN = re.compile(
    r"_(scatter|scatter_in_view|scatter_in_copy|copy|flatten_coordinates|force_strategy"
    r"|refuse_negative|pick|intercept|wrap_or_raise|wrap_or_skip|skip_ascending|chip|thread"
    r"|checked_index|checked_bounds|torch_scatter_|gather_scatter_?|row_products"
    r"|simulator|records|keys|bad_indices|replace|fields|current_frames"
    r"|operators|set_tuning|absent_kernels|asdict|exit|note|ascend_scatter_cli|ASCEND_SCATTER_STARTUP)"
)


def _paths(node):
    if isinstance(node, ast.Import):
        return [name.name for name in node.names]
    if isinstance(node, ast.ImportFrom) and not node.level:
        return [f"{node.module}.{name.name}" for name in node.names]
    if isinstance(node, ast.Attribute) and getattr(node.value, "id", None) != "self":
        return [node.attr]
    if isinstance(node, ast.Constant) and re.fullmatch(r"[\w.]+", str(node.value)):
        return [str(node.value)]  # For getattr, sys.modules, or a keyword argument.
    return []


def foreign_private_names(source):
    paths = [path for node in ast.walk(ast.parse(source)) for path in _paths(node)]
    parts = {
        part for path in paths if not path.startswith("ascend_scatter") for part in path.split(".")
    }
    # A single capitalised word, such as _Result, is the name of one of our type variables.
    return {
        part
        for part in parts
        if re.match(r"_([a-z]|[A-Z](?![a-z]+$))", part) and not NOT_FOREIGN.fullmatch(part)
    }
