"""One call for each overload of torch's scatter operators, as a user would write it."""

import torch

REDUCES = ("sum", "prod", "mean", "amax", "amin", "max", "min")

# A function's name, and its arguments after `input` and `dim`, given `index` and `src`.
CALLS = {
    "src": ("scatter", lambda i, u: {"index": i, "src": u}),
    "value": ("scatter", lambda i, u: {"index": i, "value": 2.5}),
    "reduce": ("scatter", lambda i, u: {"index": i, "src": u, "reduce": "add"}),
    "value_reduce": ("scatter", lambda i, u: {"index": i, "value": 3, "reduce": "multiply"}),
    "scatter_add": ("scatter_add", lambda i, u: {"index": i, "src": u}),
    **{
        f"{reduce}-{include_self}": (
            "scatter_reduce",
            lambda i, u, options={"reduce": reduce, "include_self": include_self}: (
                {"index": i, "src": u, **options}
            ),
        )
        for reduce in REDUCES
        for include_self in (True, False)
    },
    "index_add": ("index_add", lambda i, u: {"index": i[0], "source": u}),
    "alpha": ("index_add", lambda i, u: {"index": i[0], "source": u, "alpha": -2}),
    **{
        f"index_{reduce}-{include_self}": (
            "index_reduce",
            lambda i, u, options={"reduce": reduce, "include_self": include_self}: (
                {"index": i[0], "source": u, **options}
            ),
        )
        for reduce, include_self in [
            ("prod", True),
            ("mean", False),
            ("amax", False),
            ("amin", True),
        ]
    },
    "index_copy": ("index_copy", lambda i, u: {"index": i[0], "source": u}),
}
# torch has no gradient for `scatter(reduce=...)`, nor for the aliases.
DIFFERENTIABLE = [
    case for case in CALLS if case.split("-")[0] not in ("reduce", "value_reduce", "max", "min")
]

STYLES = {
    "method": lambda name, x, arguments: getattr(x, name)(1, **arguments),
    "in place": lambda name, x, arguments: getattr(x, f"{name}_")(1, **arguments),
    "function": lambda name, x, arguments: getattr(torch, name)(input=x, dim=-1, **arguments),
    "out": lambda name, x, arguments: getattr(torch, name)(
        x, 1, **arguments, out=torch.empty_like(x)
    ),
}


def operands(dtype=torch.float32):
    """Small whole numbers, so that sums and products are exact in any order and any type."""
    input, src = torch.randint(1, 4, (4, 5)), torch.randint(1, 4, (4, 3))
    return input.to(dtype), torch.randint(5, (4, 3)), src.to(dtype)


def call(case, style, input, index, src):
    name, arguments = CALLS[case]
    return STYLES[style](name, input.clone(), arguments(index, src))
