from collections.abc import Callable
from typing import Literal, NewType, TypeAlias, final

Handle = NewType("Handle", object)
Extent: TypeAlias = int | tuple[int] | tuple[int, int] | tuple[int, int, int]
Schedule: TypeAlias = Literal["", "static", "dynamic", "guided", "auto", "runtime"]
FieldRow: TypeAlias = tuple[str, str, int, int, int, int, int]
PlainParameter: TypeAlias = tuple[str, int, int, bool, str]

version: str

@final
class Launch:
    """How to run a kernel, from `over`, `frames`, `threads` or `exact`.

    An extent is a number, or a tuple `(x, y)` or `(x, y, z)`, in which x varies fastest. That is the reverse of a
    NumPy shape. `shared_bytes` is each block's dynamic shared memory, `cooperative` allows `kp_sync_grid`, and
    `schedule` and `chunk` say how a CPU deals out the blocks."""

def over(
    extent: Extent,
    *,
    shared_bytes: int = 0,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch over `extent` elements, which kport divides. It may overshoot, so the kernel takes the bound."""

def frames(
    blocks: Extent,
    elements: Extent,
    *,
    shared_bytes: int = 0,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch of blocks of this many elements: threads on a GPU, and one thread's elements on a CPU."""

def threads(
    blocks: Extent,
    threads: Extent,
    *,
    shared_bytes: int = 0,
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
    shared_bytes: int = 0,
    cooperative: bool = False,
    schedule: Schedule = "",
    chunk: int = 0,
) -> Launch:
    """A launch with all three levels as given."""

class Queue:
    def __init__(self, device: Handle, uses_host_memory: bool, /) -> None: ...

class Array:
    def __init__(self, address: int, device: Handle, dtype: int, is_read_only: bool, /) -> None: ...

class Kernel:
    def __getitem__(self, launch: Launch | tuple[Extent, Extent], /) -> Callable[..., None]: ...
    def _prepare(self, kernel: Handle, device: Handle, params: tuple[PlainParameter, ...], /) -> None: ...

def open_device(selector: str | None, /) -> tuple[Handle, tuple[str, int, str, str, bool, int, int]]: ...
def current_queue() -> Queue | None: ...
def choose_queue(queue: Queue | None, /) -> Queue | None: ...
def set_default_queue(queue: Queue, /) -> Queue | None: ...
def wait(queue: Queue, /) -> None: ...
def is_idle(queue: Queue, /) -> bool: ...
def native_stream(queue: Queue, /) -> int: ...
def record_event(queue: Queue, /) -> Handle: ...
def is_done(event: Handle, /) -> bool: ...
def elapsed(start: Handle, end: Handle, /) -> float: ...
def enqueue_wait(queue: Queue, event: Handle, /) -> None: ...
def set_capturing(queue: Queue, is_capturing: bool, /) -> None: ...
def begin_capture(queue: Queue, /) -> None: ...
def end_capture(queue: Queue, /) -> Handle: ...
def enqueue_graph(queue: Queue, graph: Handle, /) -> None: ...
def guard(owner: object, /) -> Handle:
    """Keeps the owner until the handle is gone, and the work that was enqueued by then is done."""

def allocate(device: Handle, size: int, /) -> tuple[int, Handle]: ...
def copy(queue: Queue, to: int, source: int, size: int, /) -> None: ...
def fill(queue: Queue, to: int, pattern: bytes, size: int, /) -> None: ...
def read_blob(
    blob: bytes, /
) -> tuple[Handle, list[tuple[str, str, int, list[FieldRow]]], list[tuple[str, int, int]]]: ...
def describe_type(address: int, /) -> tuple[str, str, int, int, int, bool, list[FieldRow]]: ...
def load_module(device: Handle, blob: bytes, /) -> Handle: ...
def find_kernel(module: Handle, name: str, /) -> Handle: ...
def copy_variable(
    queue: Queue, module: Handle, name: str, host: int, size: int, is_write: bool, /
) -> None: ...
def launch(queue: Queue, kernel: Handle, launch: Launch, values: tuple[bytes, ...], /) -> None: ...
def reduce(queue: Queue, how: int, type: int, result: int, source: int, count: int, /) -> None: ...
def scan(queue: Queue, is_inclusive: bool, type: int, to: int, source: int, count: int, /) -> None: ...
def compact(queue: Queue, type: int, to: int, kept: int, source: int, keep: int, count: int, /) -> None: ...
def sort(
    queue: Queue, count: int, key_type: int, keys: int, value_type: int = 0, values: int = 0, /
) -> None: ...
def to_dlpack(
    owner: object,
    address: int,
    device: tuple[int, int],
    dtype: tuple[int, int],
    shape: tuple[int, ...],
    has_version: bool,
    is_read_only: bool,
    is_copied: bool,
    /,
) -> object: ...
def from_dlpack(capsule: object, /) -> tuple[int, tuple[int, int, int], bytes, bytes, bool, Handle]: ...
