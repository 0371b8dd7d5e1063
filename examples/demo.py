"""Runs two scatters from LLM sampling through the kernel, and compares them with the reference."""

import sys

import numpy as np
import torch

import ascend_scatter

BATCH, VOCABULARY, PROMPT_TOKENS = 8, 151936, 4096
SIMULATED_CHIP = "Ascend910B2"

Problem = tuple[torch.Tensor, torch.Tensor, torch.Tensor, str]


def top_p_unsort() -> Problem:
    """Puts logits, sorted and cut off at p = 0.9, back in vocabulary order."""
    logits, order = torch.randn(BATCH, VOCABULARY).mul(3).sort(descending=True)
    logits[logits.softmax(-1).cumsum(-1) > 0.9] = -torch.inf
    return torch.zeros_like(logits), order, logits, "none"


def token_count() -> Problem:
    """Counts a prompt's tokens for a repetition penalty. A few tokens are very common."""
    tokens = (VOCABULARY ** torch.rand(BATCH, PROMPT_TOKENS)).long() - 1
    counts = torch.zeros(BATCH, VOCABULARY, dtype=torch.int32)
    return counts, tokens, torch.ones_like(tokens, dtype=torch.int32), "add"


def run(title: str, problem: Problem, device: str) -> bool:
    input, indices, updates, reduction = problem
    wanted = ascend_scatter.reference.scatter_elements_v2(
        input.numpy().copy(), indices.numpy(), updates.numpy(), reduction=reduction
    )
    duplicates = indices.numel() - sum(len(row.unique()) for row in indices)
    print(f"\n{title}: {input.dtype} {list(input.shape)}, reduction {reduction!r}")
    print(f"  indices    {list(indices.shape)}, {duplicates} of them duplicates")
    # `simulate` affects only CPU tensors. On an NPU it records no launch.
    with ascend_scatter.simulate(SIMULATED_CHIP, checks=True) as simulation:
        result = ascend_scatter.scatter_elements_v2(
            input.to(device), indices.to(device), updates.to(device), reduction=reduction
        )
    for launch in simulation.launches:
        print(
            f"  launch     {launch.strategy} on {launch.cores} cores, "
            f"{launch.modelled_us:.1f} us modelled"
        )
    differing = np.count_nonzero(result.cpu().numpy() != wanted)
    print(f"  reference  {wanted.size} elements compared, {differing} differ")
    return bool(differing == 0)


def main() -> int:
    torch.manual_seed(0)
    npu = getattr(torch, "npu", None)  # torch has this module if torch_npu is installed.
    if npu is not None and npu.is_available():
        device = "npu"
        print(f"Running the kernel on the NPU ({npu.get_device_name()}).")
    else:
        device = "cpu"
        print(f"No NPU found. Running the kernel in the simulator ({SIMULATED_CHIP}), checks on.")
    problems = {"Top-p unsort": top_p_unsort(), "Token count": token_count()}
    matches = [run(title, problem, device) for title, problem in problems.items()]
    return 0 if all(matches) else 1


if __name__ == "__main__":
    sys.exit(main())
