"""Python's garbage collector, in a process that is hype's own or Snakemake's."""

import atexit
import gc

YOUNG_OBJECTS = 100_000  # between two searches. Python's 700 slows imports and planning by a fifth


def collect_seldom() -> None:
    """And not at all on exit, where a search of torch's objects takes half a second."""
    gc.set_threshold(YOUNG_OBJECTS)
    atexit.register(gc.freeze)
