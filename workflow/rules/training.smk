"""A job is a group of runs, and its only output is a receipt.

The folders of the runs are undeclared, because Snakemake deletes the outputs of a job that fails or starts
again, and checkpoints must survive both.
"""


def timing_threads(wildcards):
    """Taking every core keeps all other jobs away. On a cluster, the profile asks for a whole node."""
    return workflow.cores if hype.local else 1


for rule_name, kind in {"train": "runs", "time": "timings", "count_parameters": "sizes"}.items():
    receipt = f"{RESULTS}/jobs/{kind}/{{name}}.done"

    rule:
        name:
            rule_name
        input:
            inputs(receipt),
        output:
            receipt,
        log:
            f"{RESULTS}/logs/{kind}/{{name}}.log",
        conda:
            ENVIRONMENT
        threads: timing_threads if kind == "timings" else planned(receipt, "threads")
        resources:
            mem_mb=growing(receipt, "mem_mb"),
            runtime=planned(receipt, "minutes"),
            **({"gpu": 1} if kind != "sizes" and hype.plan.device == "cuda" else {}),
        shell:
            hype.command("train") + " > {log:q}"
