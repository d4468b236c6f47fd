"""Set a process up so that training is fast and repeats exactly."""

import ctypes
import mmap
import os
import platform
import re
from functools import cache

import torch

from hype.errors import HypeError

M_TRIM_THRESHOLD = -1  # glibc's numbers for these options
M_MMAP_MAX = -4


def prepare(name: str) -> torch.device:
    """For a process of hype's own: what this does to malloc cannot be undone."""
    keep_freed_memory()
    return repeatable(name)


def repeatable(name: str) -> torch.device:
    torch.set_num_threads(1)  # the number of torch's threads changes the bits, unlike that of our kernels'
    torch.set_flush_denormal(True)
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # the profiler, which counts memory, would announce itself
    if name == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        check_card()
        torch.use_deterministic_algorithms(True)
        fill_new_tensors(False)
    return torch.device(name)


def fill_new_tensors(wanted: bool) -> None:
    """Deterministic mode would spend a launch on each, for values that nothing reads."""
    torch._C._set_deterministic_fill_uninitialized_memory(wanted)


def check_card() -> None:
    """Tell apart a build without CUDA, a driver that is too old for the build, and a card that is."""
    build = f"torch {torch.__version__}"
    older = "install torch's build for an older CUDA, or set device: cpu."
    if not torch.cuda.is_available():
        if torch.version.cuda is None:
            raise HypeError(f"{build} finds no CUDA device. Install a CUDA build, or set device: cpu.")
        raise HypeError(
            f"{build} finds no CUDA device. It needs a driver for CUDA {torch.version.cuda}: if nvidia-smi "
            f"lists a card and an older CUDA version, update the driver, {older}"
        )
    built = [int(digits) for digits in re.findall(r"sm_(\d+)", " ".join(torch.cuda.get_arch_list()))]
    major, minor = torch.cuda.get_device_capability()
    if 10 * major + minor < min(built, default=0):
        raise HypeError(
            f"{build} needs a card of compute capability {min(built) / 10} or more, and this one has "
            f"{major}.{minor}. Use a newer card, {older}"
        )


@cache
def keep_freed_memory() -> None:
    """By default glibc hands large blocks back to the system, and every step then faults them in again."""
    if platform.libc_ver()[0] != "glibc":
        return
    libc = ctypes.CDLL(None)
    room = 2**30
    libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)
    libc.mallopt(M_MMAP_MAX, 0)
    # Ask for huge pages where the next tensors will lie. What is never touched costs nothing.
    libc.malloc.restype = ctypes.c_void_p
    if block := libc.malloc(ctypes.c_size_t(room)):
        libc.madvise(
            ctypes.c_void_p(block - block % mmap.PAGESIZE), ctypes.c_size_t(room), mmap.MADV_HUGEPAGE
        )
        libc.free(ctypes.c_void_p(block))


def synchronise(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
