"""Other people's libraries, unedited, under a patch. Each example compares its own results."""

import re
import runpy

import pytest

from support.native_build import ROOT


def run_example(name, capsys):
    runpy.run_path(str(ROOT / "examples" / f"{name}.py"), run_name="__main__")
    return capsys.readouterr().out


@pytest.mark.parametrize(
    ("name", "launches"),
    [
        ("sampling", 3),  # Two for top-p, and one for the penalty.
        ("mixture_of_experts", 6),  # One for each expert, one_hot, and the gradient of topk.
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
