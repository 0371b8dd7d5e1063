from collections.abc import Sequence

UNKNOWN_EXTENT: int
MAX_RANK: int
BAD_INDEX_POLICIES: list[BadIndexPolicy]
PUBLIC_POLICIES: tuple[str, ...]
CHECK_INDICES_SETTING: tuple[str, str]
TORCH_FORMS: list[tuple[str, str, str]]
CHIPS: tuple[str, ...]
DTYPES: tuple[str, ...]
REDUCTIONS: tuple[str, ...]
KERNELS: tuple[str, ...]
STRATEGIES: tuple[str, ...]
DISABLE_VARIABLE: str
ABSENCES: tuple[str, ...]  # Why a strategy that is disabled, or not built, refuses a call.
PIPES: list[str]

class TensorInfo:
    def __init__(
        self, dtype: str, device: str, shape: Sequence[int], strides: Sequence[int], address: int, /
    ) -> None: ...

class Call:
    axis: int
    row_axes: int
    reduction: str
    include_self: bool
    bad_indices: str
    deterministic: bool
    value: int | float | None
    alpha: int | float | None
    positions: int | None
    def __init__(
        self, input: TensorInfo, indices: TensorInfo, updates: TensorInfo | None, names: str, /
    ) -> None: ...
    def gather(
        self, indices: TensorInfo, weights: TensorInfo | None, bad_indices: str, /
    ) -> None: ...

class BadIndexPolicy:
    name: str
    wraps: bool
    ascending: bool
    stops: bool
    def raises_on_host(self, on_cpu: bool, asked: bool, /) -> bool: ...

class Copies:
    indices: bool
    updates: bool

class Platform:
    vector_cores: int
    clock_mhz: int
    ub_bytes: int
    absent_kernels: int
    def correct(self, strategy: str, added_us: float, factor: float, /) -> None: ...

class Activity:
    pipe: int
    call: str
    start_cycle: float
    cycles: float

class CoreTime:
    cycles: float
    busy_cycles: list[float]
    timeline: list[Activity]

class LaunchStats:
    gm_bytes: float
    modelled_us: float
    slowest_core: int
    slowest: CoreTime

class LaunchRecord:
    strategy: str
    cores: int
    stats: LaunchStats

class Offer:
    strategy: str
    estimated_us: float | None
    one_index_us: float | None
    workspace_bytes: int
    rank_us: float
    text: str

class Simulator:
    platform: Platform
    traces: bool
    def __init__(
        self, chip: str, checks: bool = False, strategy: str | None = None, prices: str = "expected"
    ) -> None: ...
    def chosen_offer(self, call: Call, /) -> Offer | None: ...
    def baseline_us(
        self, dtype: str, index_bytes: int, adds: bool, rows: int, length: int, updates: int, /
    ) -> float: ...
    def offers(self, call: Call, /) -> list[Offer]: ...
    def scatter(self, call: Call, /) -> list[LaunchRecord]: ...
    def flatten(self, call: Call, rows: TensorInfo, /) -> list[LaunchRecord]: ...

def check(call: Call, /) -> None: ...
def check_coordinates(call: Call, /) -> None: ...
def check_overlap(call: Call, /) -> Copies: ...
def find_chip_of_device(name: str) -> Platform: ...
def scan_indices(indices: TensorInfo, axis: int, size: int, wraps: bool, names: str, /) -> None: ...
def patch_takes_dtype(function: str, dtype: str, /) -> bool: ...
def are_neighbours(axes: Sequence[int], /) -> bool: ...
def axes_before_index_shape(axes: Sequence[int], /) -> int: ...

# These take the fields of TorchCall, in python/csrc/torch_rules.h.
def only_torch_refuses(*call: str | float) -> bool: ...
def wraps_in_torch_npu(*call: str | float) -> bool: ...
