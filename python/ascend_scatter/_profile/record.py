"""What `profile()` notes about one call."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class ProfiledCall:
    """One call of an indexed write of torch.

    Args:
        operator: torch's name for it, such as "scatter_add_".
        shapes: The shape of each tensor among its arguments, in order.
        site: "file:line" of the innermost code outside torch. A backward pass has the line that
            started it.
        served: Whether `patch()` would take it on an NPU.
        reason: Why not. None if it is served.
        modelled_us: The planner's estimate of this package's launches. None if it is not served.
            If torch_npu runs it on the host, this includes making a new result.
        builtin_route: Where torch_npu runs it: "vector", "ai_cpu", "host" or "unknown". It is
            "raises" if torch_npu cannot run it.
        builtin_us: torch_npu's time. None if it is unknown.
        builtin_basis: How that time is known: "modelled", "estimated" from published times, or
            "measured" on this machine's CPU, without the transfers to and from the device.
        device: The type of its tensors' device, such as "cpu", "npu" or "meta".

    Example:
        >>> import torch, ascend_scatter
        >>> with ascend_scatter.profile() as report:
        ...     _ = torch.zeros(3).double().index_add_(0, torch.tensor([1]), torch.ones(1).double())
        >>> report.calls[0].served, report.calls[0].reason
        (False, "input has dtype float64, which can be overwritten but has no 'add'")
    """

    operator: str
    shapes: tuple[tuple[int, ...], ...]
    site: str
    served: bool
    reason: str | None
    modelled_us: float | None
    builtin_route: str
    builtin_us: float | None
    builtin_basis: str | None = None
    device: str = "cpu"


def in_npu_program(call: ProfiledCall) -> ProfiledCall:
    """A CPU tensor stands for an NPU tensor only in a program that has no real ones."""
    if call.device != "cpu":
        return call
    reason = "it is on the CPU, in a program that uses the NPU"
    return replace(call, served=False, reason=reason, modelled_us=None)
