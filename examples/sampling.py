"""transformers' repetition penalty and top-p filter, unedited, on this package's kernel."""

import torch
from transformers import LogitsProcessorList, RepetitionPenaltyLogitsProcessor, TopPLogitsWarper

import ascend_scatter

BATCH, VOCABULARY, PROMPT_TOKENS = 4, 32000, 256


def main() -> None:
    torch.manual_seed(0)
    prompt = torch.randint(VOCABULARY, (BATCH, PROMPT_TOKENS))
    logits = 3 * torch.randn(BATCH, VOCABULARY)
    process = LogitsProcessorList([RepetitionPenaltyLogitsProcessor(1.3), TopPLogitsWarper(0.9)])
    unpatched = process(prompt, logits)

    # With the tensors on an NPU, `ascend_scatter.patch()` is all that a program needs.
    with ascend_scatter.patch(devices=["cpu"]), ascend_scatter.simulate() as sim:
        patched = process(prompt, logits)

    torch.testing.assert_close(patched, unpatched, rtol=0, atol=0)
    print(f"{int(patched.isfinite().sum())} tokens are left, the same as without the patch")
    print(f"{len(sim.launches)} launches:", *sorted({one.strategy for one in sim.launches}))


if __name__ == "__main__":
    main()
