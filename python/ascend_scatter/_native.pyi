from collections.abc import Sequence

UNKNOWN_EXTENT: int
DTYPES: tuple[str, ...]
REDUCTIONS: tuple[str, ...]
STRATEGIES: tuple[str, ...]

class TensorInfo:
    dtype: str
    shape: list[int]
    def __init__(
        self, dtype: str, device: str, shape: Sequence[int], strides: Sequence[int], address: int, /
    ) -> None: ...

class Call:
    indices: TensorInfo
    updates: TensorInfo | None
    axis: int
    row_axes: int
    reduction: str
    include_self: bool
    bad_indices: str
    scalar_bits: int
    alpha_bits: int | None
    def __init__(
        self, input: TensorInfo, indices: TensorInfo, updates: TensorInfo | None, names: str, /
    ) -> None: ...

class CheckedCall: ...

class Copies:
    indices: bool
    updates: bool

class Platform:
    vector_cores: int
    ub_bytes: int

class LaunchRecord:
    strategy: str
    cores: int
    gm_bytes: int

class Simulator:
    platform: Platform
    def __init__(self, chip: str, checks: bool, strategy: str | None, /) -> None: ...
    def describe_plan(self, call: Call, checked: CheckedCall, /) -> str | None: ...
    def scatter(self, call: Call, checked: CheckedCall, /) -> LaunchRecord | None: ...
    def flatten(
        self, call: Call, checked: CheckedCall, rows: TensorInfo, /
    ) -> LaunchRecord | None: ...

def check(call: Call, /) -> CheckedCall: ...
def check_coordinates(call: Call, /) -> CheckedCall: ...
def check_overlap(call: Call, checked: CheckedCall, /) -> Copies: ...
def infer_output(call: Call, /) -> TensorInfo: ...
