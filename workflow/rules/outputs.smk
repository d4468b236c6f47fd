"""Records → tables, figures and the page. `version` stands for the settings and code that Snakemake cannot see."""

MANIFEST = RESULTS + "/studies/{name}.json"
OUTPUTS = {
    "runs_csv": [RESULTS + "/runs.csv"],
    "table": [report(RESULTS + "/tables/{name}." + end, category="Tables") for end in ("csv", "md", "tex")],
    "figure": [report(RESULTS + "/figures/{name}." + end, category="Figures") for end in ("pdf", "png")],
    "page": [report(RESULTS + "/report.html", category="Report")],
}


rule manifest:
    input:
        inputs(MANIFEST),
    output:
        MANIFEST,
    params:
        version=planned(MANIFEST, "version"),
    localrule: True
    priority: 2  # before training, so that a sweep can be reported on while it runs
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    shell:
        hype.command("manifest")


for rule_name, files in OUTPUTS.items():

    rule:
        name:
            rule_name
        input:
            inputs(files[0]),
        output:
            files,
        params:
            version=planned(files[0], "version"),
        localrule: True
        priority: 1
        conda:
            ENVIRONMENT
        resources:
            mem_mb=2000,
            runtime=30,
        shell:
            hype.command("output")
