"""LLVM's libFuzzer, told by `sys.monitoring` which branches an input takes. atheris refuses Python 3.15."""

import ctypes
import os
import platform
import signal
import subprocess
import traceback
from itertools import count
from pathlib import Path
from sys import monitoring
from tempfile import TemporaryDirectory

_ARCHIVE = f"llvm-*/lib/clang/*/lib/linux/libclang_rt.fuzzer_no_main-{platform.machine()}.a"
_MOST_BRANCHES = 1 << 16


def run(target, source, arguments):
    """Ends the process. An input that makes the target raise is saved, and the exit status is then not 0."""

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_size_t)
    def try_one(data, size):
        try:
            target(ctypes.string_at(data, size))
        except BaseException:
            traceback.print_exc()
            os.abort()
        return 0

    library, counters = _load(), (ctypes.c_uint8 * _MOST_BRANCHES)()
    library["__sanitizer_cov_8bit_counters_init"](counters, ctypes.byref(counters, _MOST_BRANCHES))
    _count_branches(f"{source}{os.sep}", counters)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # libFuzzer handles only the signals that have no handler
    argv = (ctypes.c_char_p * (len(arguments) + 1))(*map(os.fsencode, arguments))
    library.LLVMFuzzerRunDriver(ctypes.byref(ctypes.c_int(len(arguments))), ctypes.byref(ctypes.pointer(argv)), try_one)


def _load():
    archive = max(Path("/usr/lib").glob(_ARCHIVE), default=None)
    if archive is None:
        raise SystemExit("libFuzzer is missing: install libclang-rt-dev")
    with TemporaryDirectory() as folder:
        shared = Path(folder, "libfuzzer.so")
        link = ["g++", "-shared", "-o", shared, "-Wl,--whole-archive", archive, "-Wl,--no-whole-archive"]
        subprocess.run(link, check=True)
        return ctypes.CDLL(shared)


def _count_branches(folder, counters):
    """Each branch reports only the first time, which is when libFuzzer keeps the input. It then costs nothing."""
    numbers, events, tool = count(), monitoring.events, monitoring.COVERAGE_ID

    def reached(code, *_):
        if code.co_filename.startswith(folder):
            counters[next(numbers)] = 1
        return monitoring.DISABLE

    monitoring.use_tool_id(tool, "fuzz")
    for event in (events.LINE, events.BRANCH_LEFT, events.BRANCH_RIGHT):
        monitoring.register_callback(tool, event, reached)
    monitoring.set_events(tool, events.LINE | events.BRANCH_LEFT | events.BRANCH_RIGHT)
