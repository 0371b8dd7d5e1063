"""Other people's libraries, unedited, under a patch. Each example compares its own results."""

import re
import runpy

import pytest
import torch

from ascend_scatter import patch, simulate
from support.native_build import ROOT


def run_example(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "launches"),
    [
        ("sampling", 3),  # Two for top-p, and one for the penalty.
        ("mixture_of_experts", 14),  # Three per expert, one_hot, and the gradient of topk.
    ],
)
def test_transformers(name, launches, capsys):
    assert f"the same as without the patch\n{launches} launches" in run_example(name, capsys)


def test_pytorch_geometric_trains(capsys):
    output = run_example("graph_network", capsys)
    first, last = re.search(r"from ([\d.]+) to ([\d.]+), the same as without", output).groups()
    assert float(last) < float(first) / 10
    # 20 steps, of six scatters forward and three backward.
    assert "\n180 launches" in output


@pytest.mark.parametrize("layer", ["attention", "segments", "dense batch"])
def test_pytorch_geometric_with_gradients(layer):
    from torch_geometric import nn, utils

    edges, batch = torch.randint(30, (2, 200)), torch.randint(4, (30,)).sort().values
    attention = nn.GATConv(8, 4, heads=2)
    function = {
        "attention": lambda x: attention(x, edges),
        "segments": lambda x: nn.aggr.MaxAggregation()(x, ptr=torch.tensor([0, 4, 4, 19, 30])),
        "dense batch": lambda x: utils.to_dense_batch(x, batch)[0],
    }[layer]
    nodes = torch.randn(30, 8, requires_grad=True)
    wanted = function(nodes)
    with patch(["cpu"]), simulate() as sim:
        actual = function(nodes)
        gradient = torch.autograd.grad(actual.square().sum(), nodes)
    assert sim.launches
    torch.testing.assert_close(
        (actual, gradient), (wanted, torch.autograd.grad(wanted.square().sum(), nodes))
    )


def test_a_recommender_trains(capsys):
    output = run_example("recommender", capsys)
    first, last = re.search(r"from ([\d.]+) to ([\d.]+), the same as without", output).groups()
    assert float(last) < float(first) / 4
    assert int(re.search(r"(\d+) launches", output)[1]) >= 20 * 6


@pytest.mark.filterwarnings("ignore:Sparse", "ignore:Converting sparse")
@pytest.mark.parametrize("layout", [torch.sparse_csr, torch.sparse_coo], ids=str)
@pytest.mark.parametrize("model", ["GCN", "GIN"])
def test_a_graph_network_trains_fused_on_a_sparse_matrix(model, layout):
    from torch_geometric import nn

    links = torch.rand(60, 60) < 0.1
    adj_t, features = (links | links.T).float().to_sparse(layout=layout), torch.randn(60, 12)

    def train():
        torch.manual_seed(0)
        network = getattr(nn, model)(12, 16, num_layers=2, out_channels=3)
        optimizer, losses = torch.optim.SGD(network.parameters(), lr=0.05), []
        for _ in range(10):
            optimizer.zero_grad()
            losses.append(
                torch.nn.functional.cross_entropy(network(features, adj_t), torch.arange(60) % 3)
            )
            losses[-1].backward()
            optimizer.step()
        return torch.stack(losses).detach()

    wanted = train()
    with patch(["cpu"]), torch.profiler.profile() as seen:
        losses = train()
    torch.testing.assert_close(losses, wanted)
    assert losses[-1] < losses[0]
    # Two layers forward. GIN's first layer multiplies the features, which need no gradient.
    fused = [one for one in seen.events() if one.name == "ascend_scatter::_gather_scatter_"]
    assert len(fused) == 10 * (4 if model == "GCN" else 3)
