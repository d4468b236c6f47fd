"""Publisher → graphs → encodings. Every run of a dataset shares them."""

GRAPHS = DATA + "/{dataset}/graphs/{digest}.done"
ENCODING = DATA + "/{dataset}/{name}/{digest}.done"


def widest_first(pattern):
    """Once narrow jobs fill the cores, those come free one by one, and a wide job never finds room."""
    return lambda wildcards: 2 + planned(pattern, "threads")(wildcards)


rule download:
    output:
        DATA + "/downloads/{dataset}/{name}",
    localrule: True  # compute nodes need no network
    priority: 100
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
    priority: widest_first(GRAPHS)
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
        priority: widest_first(ENCODING)
        threads: planned(ENCODING, "threads")
        resources:
            mem_mb=growing(ENCODING, "mem_mb"),
            runtime=growing(ENCODING, "minutes"),
        shell:
            hype.command("encode")
