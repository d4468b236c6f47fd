"""Python's garbage collector, in a process that is hype's own or Snakemake's."""

import gc

YOUNG_OBJECTS = 100_000  # between two searches. Python's 700 slows imports and planning by a fifth


def collect_seldom() -> None:
    gc.set_threshold(YOUNG_OBJECTS)
