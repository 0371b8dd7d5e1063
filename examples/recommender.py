"""A small DLRM-style recommender in plain torch, unedited, trained on this package's kernel."""

import torch
from torch import Tensor, nn

import ascend_scatter

USERS, ITEMS, FEATURES, WIDTH, STEPS = 64, 200, 4, 16, 20


class Recommender(nn.Module):
    """Dense features and three bags of items meet in dot products, which predict a click."""

    def __init__(self) -> None:
        super().__init__()
        self.bottom = nn.Sequential(nn.Linear(FEATURES, WIDTH), nn.ReLU())
        self.bought = nn.EmbeddingBag(ITEMS, WIDTH, mode="sum")
        self.seen = nn.EmbeddingBag(ITEMS, WIDTH, mode="mean", padding_idx=0)
        self.liked = nn.EmbeddingBag(ITEMS, WIDTH, mode="max")
        self.top = nn.Linear(WIDTH + 4 * 4, 1)

    def forward(self, dense: Tensor, items: Tensor, offsets: Tensor, amounts: Tensor) -> Tensor:
        bags = (
            self.bought(items, offsets, amounts),
            self.seen(items, offsets),
            self.liked(items, offsets),
        )
        vectors = torch.stack([self.bottom(dense), *bags], 1)
        products = (vectors @ vectors.transpose(1, 2)).flatten(1) / WIDTH
        scores: Tensor = self.top(torch.cat([vectors[:, 0], products], 1))
        return scores.squeeze(1)


def train() -> list[float]:
    """Returns the loss at each step."""
    torch.manual_seed(0)
    lengths = torch.randint(8, (USERS,))
    items = torch.randint(ITEMS, (int(lengths.sum()),))
    batch = (
        torch.randn(USERS, FEATURES),
        items,
        lengths.cumsum(0) - lengths,
        torch.rand(len(items)),
    )
    clicks, model = torch.randint(2, (USERS,)).float(), Recommender()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.05)
    losses = []
    for _ in range(STEPS):
        optimizer.zero_grad()
        loss = nn.functional.binary_cross_entropy_with_logits(model(*batch), clicks)
        loss.backward()
        optimizer.step()
        losses.append(loss.item())
    return losses


def main() -> None:
    unpatched = train()

    # With the model on an NPU, `ascend_scatter.patch()` is all that a program needs.
    with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        patched = train()

    torch.testing.assert_close(patched, unpatched, rtol=1e-3, atol=0)
    print(
        f"The loss fell from {patched[0]:.3f} to {patched[-1]:.3f}, the same as without the patch"
    )
    print(f"{len(sim.launches)} launches:", *sorted({one.strategy for one in sim.launches}))


if __name__ == "__main__":
    main()
