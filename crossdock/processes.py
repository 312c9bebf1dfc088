"""Other processes for CPU work, so that a large file uses every core and holds up nothing else."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def process_pool(start_method: str) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(CORES, multiprocessing.get_context(start_method), _serve_parent)


def _serve_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)
