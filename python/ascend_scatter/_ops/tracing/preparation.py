"""What must happen before a compiler works on a graph that has one of our operators.

Every compiler calls an operator's fake kernel while it traces. That is before it looks into its
cache and before it runs its graph passes, so the fake kernels call these functions.
"""

from ascend_scatter import _torch_compat

from . import cache_key, reinplace, torchair


def prepare_compilers() -> None:
    cache_key.add_to_tag()
    reinplace.register_with_loaded_compilers()
    torchair.register_if_loaded()


def refuse_torchs_form_of_a_write() -> None:
    """Only a saved program can have that form. functionalize.py says why it is not safe."""
    if _torch_compat.is_retracing_deferred_write():
        raise RuntimeError(
            "this program cannot be compiled safely, because it holds a write of ascend-scatter "
            "inside torch's auto_functionalized, as run_decompositions() left it under early "
            "builds of ascend-scatter 0.1.0. Export it again with this version, or run it "
            "without compiling."
        )
