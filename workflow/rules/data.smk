"""Publisher → graphs → encodings. Every run of a dataset shares them."""

GRAPHS = DATA + "/{dataset}/graphs/{digest}.done"
ENCODING = DATA + "/{dataset}/{name}/{digest}.done"
# These jobs may take every core. Left for later, they would wait for a long run to end, beside idle cores.
FIRST = 3


rule download:
    output:
        DATA + "/downloads/{dataset}/{name}",
    localrule: True  # compute nodes need no network
    conda:
        ENVIRONMENT
    resources:
        mem_mb=500,
        runtime=240,
    shell:
        hype.command("download")


rule convert:
    input:
        inputs(GRAPHS),
    output:
        GRAPHS,
    conda:
        ENVIRONMENT
    priority: FIRST
    threads: planned(GRAPHS, "threads")
    resources:
        mem_mb=growing(GRAPHS, "mem_mb"),
        runtime=growing(GRAPHS, "minutes"),
    shell:
        hype.command("convert")


for rule_name, names in {
    "lappe": r"lap-\d+",
    "rwpe": r"rw-\d+",
    "ghd": "distances[^/]*",
    "encode": "(spectrum|balls|plugin)-[^/]+",
}.items():

    rule:
        name:
            rule_name
        input:
            inputs(ENCODING),
        output:
            ENCODING,
        wildcard_constraints:
            name=names,
        conda:
            ENVIRONMENT
        priority: FIRST
        threads: planned(ENCODING, "threads")
        resources:
            mem_mb=growing(ENCODING, "mem_mb"),
            runtime=growing(ENCODING, "minutes"),
        shell:
            hype.command("encode")
