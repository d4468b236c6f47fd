import json
import warnings
from dataclasses import asdict
from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks import backbones, counts, kernels, large_graphs, scaling, steps, structure
from benchmarks.measure import Comparison
from hype.cli.options import read_settings, with_settings
from hype.files import write_text
from hype.pipeline.provenance import hardware
from hype.spec.base import load
from hype.training.devices import prepare

OTHERS = {"encodings": structure.encodings, "transforms": structure.transforms, "ghd": structure.ghd}
OTHERS["backbones"] = backbones.compare
PARTS = [*steps.CASES, *OTHERS, "shares", "scaling", "large-graphs", "coarsenings", "commands"]
ON_A_CARD = ["kernels", "sweep", "counts"]  # they read no dataset
LOCAL_COPIES = Path("../shared/data/sources.yaml")  # used if it is there; otherwise the data is downloaded


@click.command()
@click.option(
    "--json", "output", type=click.Path(dir_okay=False, path_type=Path), help="Write the ratios here."
)
@click.option("--only", type=click.Choice([*PARTS, *ON_A_CARD]), multiple=True, help="Repeat for more.")
@click.option("--device", "name", type=click.Choice(["cpu", "cuda"]), default="cpu", show_default=True)
@click.option(
    "--peers", default="", metavar="PATTERN", help="Of a step, only the baselines whose names match."
)
@with_settings
def main(
    output: Path | None,
    only: tuple[str, ...],
    name: str,
    peers: str,
    files: tuple[Path, ...],
    pairs: tuple[str, ...],
) -> None:
    """Time hype and its peers in turn, on one thread each, in float32."""
    warnings.simplefilter("ignore")
    settings, device = read_settings([LOCAL_COPIES, *files], ["scale=paper", *pairs]), prepare(name)
    threadpool_limits(1)
    parts = only or (ON_A_CARD if name == "cuda" else PARTS)
    results = []
    print(
        f"{hardware()}; {name}\n"
        f"{'case':26}{'baseline':21}{'ours, ms':>9}{'time ÷ ours':>13}{'memory ÷ ours':>15}"
    )
    for case in [part for part in parts if part in steps.CASES or part in OTHERS]:
        for row in OTHERS[case](settings) if case in OTHERS else steps.compare(case, settings, device, peers):
            results.append(_shown(row))
    for row in kernels.compare(device) if "kernels" in parts else ():
        results.append(_shown(row))
    if "sweep" in parts:
        results.append(_shown(load("benchmarks.sweep:compare")(device)))
    if output:
        write_text(output, json.dumps(results, indent=1) + "\n")
    for case in steps.CASES if "shares" in parts else ():
        added = (
            f"; HyPE adds {steps.hype_overhead(case, settings, device):.1%}"
            if steps.CASES[case].backbone == "gt"
            else ""
        )
        share = steps.product_share(case, settings)
        print(f"{case}: matrix products alone would take {share:.0%} of it{added}", flush=True)
    for what, time, memory in scaling.growth(settings, device) if "scaling" in parts else ():
        print(f"{what}: {time:.1f} times the time, {memory:.1f} times the memory")
    for line in large_graphs.lines() if "large-graphs" in parts else ():
        print(line, flush=True)
    for line in load("benchmarks.coarsenings:lines")(settings) if "coarsenings" in parts else ():
        print(line, flush=True)
    for line in load("benchmarks.commands:lines")() if "commands" in parts else ():
        print(line, flush=True)
    for line in counts.lines() if "counts" in parts else ():
        print(line, flush=True)


def _shown(row: Comparison) -> dict[str, object]:
    """Prints a row, and returns what the JSON file keeps of it."""
    print(
        f"{row.case:26}{row.baseline:21}{row.seconds * 1e3:9.1f}{row.ratio:13.2f}{row.memory_ratio:15.1f}",
        flush=True,
    )
    return {key: value for key, value in asdict(row).items() if key != "seconds"}


if __name__ == "__main__":
    main()
