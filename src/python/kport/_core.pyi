from collections.abc import Callable
from typing import Any, Literal, NewType, Self, TypeAlias, final

from ._errors import Error

Handle = NewType("Handle", object)
Extent: TypeAlias = int | tuple[int] | tuple[int, int] | tuple[int, int, int] | list[int]
Schedule: TypeAlias = Literal["", "static", "dynamic", "guided", "auto", "runtime"]
FieldRow: TypeAlias = tuple[str, str, int, int, int, int, int]
PlainParameter: TypeAlias = (
    tuple[str, int, int] | tuple[str, int, int, object, int, int, int, int, bool, bool]
)

version: str

@final
class Launch:
    """How to run a kernel, from `over`, `frames`, `threads` or `exact`.

    An extent is a number, or a tuple `(x, y)` or `(x, y, z)`, in which x varies fastest. That is the reverse of a
    NumPy shape. `shared_bytes` is each block's dynamic shared memory, which a kernel that uses any must be given.
    `cooperative` allows `kp_sync_grid`, and
    `schedule` and `chunk` say how a CPU deals out the blocks."""

    _names_shared_bytes: bool

def over(
    extent: Extent,
    *,
    shared_bytes: int | None = None,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch over `extent` elements, which kport divides. It may overshoot, so the kernel takes the bound."""

def frames(
    blocks: Extent,
    elements: Extent,
    *,
    shared_bytes: int | None = None,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch of blocks of this many elements: threads on a GPU, and one thread's elements on a CPU."""

def threads(
    blocks: Extent,
    threads: Extent,
    *,
    shared_bytes: int | None = None,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch of exactly these blocks and threads, as in CUDA. `kernel[blocks, threads]` is short for it."""

def exact(
    blocks: Extent,
    threads: Extent,
    elements: Extent,
    *,
    shared_bytes: int | None = None,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch with all three levels as given."""

class Queue:
    _user: int
    _stream: int
    _is_capturing: bool
    _has_claims: bool
    def __init__(
        self,
        device: Handle,
        uses_host_memory: bool,
        is_blocking: bool,
        stream: int = 0,
        owner: object = None,
        /,
    ) -> None: ...
    def __enter__(self) -> Self: ...
    def __exit__(self, *exception: object) -> None: ...

class Array:
    _writer: int
    _writing_queue: int
    _stream: int
    def __init__(
        self,
        address: int,
        size: int,
        device: Handle,
        dtype: object,
        shape: tuple[int, ...],
        strides: tuple[int, ...] | None,
        is_read_only: bool,
        whole: Array,
        /,
    ) -> None: ...

class Kernel:
    def __getitem__(
        self,
        launch: Launch
        | tuple[Extent, Extent]
        | tuple[Extent, Extent, Queue | Literal[0] | None]
        | tuple[Extent, Extent, Queue | Literal[0] | None, int],
        /,
    ) -> Callable[..., None]: ...
    def _prepare(
        self, kernel: Handle, device: Handle, params: tuple[PlainParameter, ...], has_dynamic_shared: bool, /
    ) -> None: ...

def open_device(selector: str | None, /) -> tuple[Handle, tuple[str, int, str, str, bool, int, int]]: ...
def current_queue() -> Queue | None: ...
def set_default_queue(queue: Queue, /) -> None: ...
def thread_number() -> int: ...
def reach(queue: Queue, /) -> None: ...
def settle(queue: Queue, /) -> Error | None: ...
def wait_event(device: Handle, event: Handle, /) -> Error | None: ...
def wait_for_backlog(queue: Queue, most: int = ..., /) -> None: ...
def wait_native(device: Handle, /) -> None: ...
def is_idle(queue: Queue, /) -> bool: ...
def native_stream(queue: Queue, /) -> int: ...
def record_event(queue: Queue, takes_error: bool = False, /) -> Handle: ...
def is_done(event: Handle, /) -> bool: ...
def elapsed(start: Handle, end: Handle, /) -> float: ...
def enqueue_wait(queue: Queue, event: Handle, /) -> None: ...
def begin_capture(queue: Queue, /) -> None: ...
def end_capture(queue: Queue, /) -> Handle: ...
def enqueue_graph(queue: Queue, graph: Handle, /) -> None: ...
def guard(owner: object, /) -> Handle:
    """Keeps the owner until the handle is gone, and the work that was enqueued by then is done."""

def allocate(device: Handle, size: int, /) -> tuple[int, Handle]: ...
def copy(
    queue: Queue, to: int, source: int, size: int, rows: int = 1, to_pitch: int = 0, from_pitch: int = 0, /
) -> None: ...
def fill(queue: Queue, to: int, pattern: bytes, size: int, rows: int = 1, pitch: int = 0, /) -> None: ...
def read_blob(
    blob: bytes, /
) -> tuple[
    Handle, list[tuple[str, str, int, list[FieldRow], list[int], bool]], list[tuple[str, int, int]]
]: ...
def describe_type(address: int, /) -> tuple[str, str, int, int, int, bool, list[FieldRow]]: ...
def load_module(device: Handle, blob: bytes, /) -> Handle: ...
def find_kernel(module: Handle, name: str, /) -> Handle: ...
def copy_variable(
    queue: Queue, module: Handle, name: str, host: int, size: int, is_write: bool, /
) -> None: ...
def launch(queue: Queue, kernel: Handle, launch: Launch, values: tuple[bytes, ...], /) -> None: ...
def describe_types(numbers: dict[Any, int], flags: set[Any], /) -> None: ...
def at_once(queue: Queue | None, algorithm: int, option: int, /, *arrays: object) -> Any: ...
def enqueue_algorithm(
    queue: Queue,
    algorithm: int,
    option: int,
    count: int,
    first: object,
    second: object,
    result: int,
    /,
    *arrays: int,
) -> None: ...
def to_dlpack(
    owner: object,
    address: int,
    device: tuple[int, int],
    dtype: tuple[int, int],
    shape: tuple[int, ...],
    strides: tuple[int, ...],
    has_version: bool,
    is_read_only: bool,
    is_copied: bool,
    /,
) -> object: ...
def from_dlpack(
    capsule: object, /
) -> tuple[int, tuple[int, int, int], bytes, bytes, bool | None, Handle]: ...
