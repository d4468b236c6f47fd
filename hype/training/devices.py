"""Set a process up so that training is fast and repeats exactly."""

import ctypes
import os
import platform

import torch

from hype.errors import HypeError


def prepare(name: str) -> torch.device:
    torch.set_num_threads(1)  # the number of threads changes the bits
    torch.set_flush_denormal(True)
    keep_freed_memory()
    if name == "cuda":
        os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")
        if not torch.cuda.is_available():
            raise HypeError(
                f"torch {torch.__version__} finds no CUDA device. Install a CUDA build, or set device: cpu."
            )
        torch.use_deterministic_algorithms(True)
    return torch.device(name)


def keep_freed_memory() -> None:
    """By default glibc hands large blocks back to the system, and every step then faults them in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_max = -1, -4
        ctypes.CDLL(None).mallopt(trim_threshold, 2**31 - 1)
        ctypes.CDLL(None).mallopt(mmap_max, 0)


def synchronise(device: torch.device) -> None:
    if device.type == "cuda":
        torch.cuda.synchronize(device)
