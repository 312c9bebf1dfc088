"""Other processes for CPU work, so that a large file uses every core and holds up nothing else."""

import gc
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
lazy from concurrent.futures import Future, ProcessPoolExecutor
lazy from multiprocessing import get_context, parent_process

CORES = os.process_cpu_count() or 1
# Reading makes millions of short-lived lists, and hardly a cycle among them.
FEW_COLLECTIONS = (100_000, 20, 20)


def process_pool(start_method: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(CORES, get_context(start_method), _serve_parent)


def on_every_core[T, R](work: Callable[[T], R], batches: Iterable[T]) -> Iterator[R]:
    """`map`, for a program with no threads. It reads only a little ahead, and does a lone batch itself."""
    rest = iter(batches)
    first = list(islice(rest, 2))
    if len(first) < 2 or CORES == 1:
        yield from map(work, chain(first, rest))
        return
    with process_pool("fork") as pool:
        under_way: deque[Future[R]] = deque()
        for batch in chain(first, rest):
            under_way.append(pool.submit(work, batch))
            if len(under_way) > 2 * CORES:
                yield under_way.popleft().result()
        yield from (future.result() for future in under_way)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    gc.set_threshold(*FEW_COLLECTIONS)


def _exit_with_parent() -> None:
    if parent := parent_process():
        parent.join()
        os._exit(1)
