"""Inductor without its code generation, which spends seconds per graph in the C++ compiler."""

import pytest
import torch
from functorch.compile import make_boxed_func
from torch._inductor.compile_fx import compile_fx, fake_tensor_prop
from torch._inductor.fx_passes.post_grad import post_grad_passes
from torch._inductor.virtualized import V


def inductor_passes(module, inputs):
    """A back end that runs Inductor's graph passes, and then the graph that they leave."""

    def run_passes(graph, inputs, is_inference=False, **options):
        with torch.no_grad(), V.set_fake_mode(fake_tensor_prop(graph, inputs)):
            post_grad_passes(graph, is_inference)
        return make_boxed_func(graph.forward)

    return compile_fx(module, inputs, inner_compile=run_passes)


@pytest.fixture(autouse=True)
def without_caches():
    """A hit would skip the tracing and the passes that these tests are about."""
    with (
        torch._inductor.config.patch(fx_graph_cache=False),
        torch._functorch.config.patch(enable_autograd_cache=False),
    ):
        yield
