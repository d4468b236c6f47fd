"""From raw data to the tables and figures of HyPE-GT and HDSE. The settings are in config.yaml."""

from snakemake.utils import min_version

from hype.pipeline.workflow import Workflow

min_version("9.27")


configfile: "config.yaml"


hype = Workflow(config, workflow)


rule all:
    input:
        hype.files("tables", "figures", "report"),


rule tables:
    input:
        hype.files("tables"),


rule figures:
    input:
        hype.files("figures"),


rule report:
    input:
        hype.files("report"),


include: "workflow/rules/common.smk"
include: "workflow/rules/data.smk"
include: "workflow/rules/training.smk"
include: "workflow/rules/outputs.smk"


onstart:
    hype.start()


onsuccess:
    hype.succeeded()


onerror:
    hype.failed()
