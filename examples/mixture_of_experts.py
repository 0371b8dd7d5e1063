"""transformers' Mixtral layer, unedited and with random weights, on this package's kernel."""

import torch
from transformers import MixtralConfig
from transformers.models.mixtral.modeling_mixtral import MixtralSparseMoeBlock

import ascend_scatter

TOKENS, WIDTH, EXPERTS = 48, 64, 4


def output_and_gradients(layer: torch.nn.Module, tokens: torch.Tensor) -> list[torch.Tensor]:
    output = layer(tokens)
    return [output, *torch.autograd.grad(output.square().sum(), [tokens, *layer.parameters()])]


def main() -> None:
    torch.manual_seed(0)
    config = MixtralConfig(
        hidden_size=WIDTH,
        intermediate_size=2 * WIDTH,
        num_local_experts=EXPERTS,
        experts_implementation="eager",
    )
    layer = MixtralSparseMoeBlock(config)
    for weight in layer.parameters():
        torch.nn.init.normal_(weight, std=0.1)
    tokens = torch.randn(1, TOKENS, WIDTH, requires_grad=True)
    unpatched = output_and_gradients(layer, tokens)

    # With the layer on an NPU, `ascend_scatter.patch()` is all that a program needs.
    with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        patched = output_and_gradients(layer, tokens)

    torch.testing.assert_close(patched, unpatched)
    print(f"The output and {len(patched) - 1} gradients are the same as without the patch")
    print(f"{len(sim.launches)} launches:", *sorted({one.strategy for one in sim.launches}))


if __name__ == "__main__":
    main()
