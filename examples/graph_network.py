"""PyTorch Geometric's GraphSAGE, unedited, trained on this package's kernel."""

import torch
from torch_geometric.nn import GraphSAGE

import ascend_scatter

NODES, FEATURES, COMMUNITIES, STEPS = 120, 16, 3, 20


def train() -> list[float]:
    """Learns each node's community from noisy features, and returns the loss at each step."""
    torch.manual_seed(0)
    community = torch.arange(NODES) % COMMUNITIES
    link_chance = torch.where(community[:, None] == community, 0.15, 0.01)
    edges = (torch.rand(NODES, NODES) < link_chance).nonzero().t()
    features = torch.randn(COMMUNITIES, FEATURES)[community] + 3 * torch.randn(NODES, FEATURES)
    model = GraphSAGE(FEATURES, 16, num_layers=2, out_channels=COMMUNITIES, aggr=["mean", "max"])
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    losses = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = torch.nn.functional.cross_entropy(model(features, edges), community)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    unpatched = train()

    # With the model on an NPU, `ascend_scatter.patch()` is all that a program needs.
    with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        patched = train()

    torch.testing.assert_close(patched, unpatched, rtol=1e-4, atol=0)
    print(
        f"The loss fell from {patched[0]:.3f} to {patched[-1]:.3f}, the same as without the patch"
    )
    print(f"{len(sim.launches)} launches:", *sorted({one.strategy for one in sim.launches}))


if __name__ == "__main__":
    main()
