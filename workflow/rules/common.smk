"""Rules take their inputs and resources from the planned job that makes their first output."""

RESULTS, DATA = str(hype.results), str(hype.data)
ENVIRONMENT = "../../envs/hype.yaml"


def planned(pattern, field):
    return lambda wildcards: getattr(hype.job(pattern.format(**wildcards)), field)


def inputs(pattern):
    return lambda wildcards: [str(path) for path in planned(pattern, "inputs")(wildcards)]


def growing(pattern, field):
    """A job that is tried again asks for more."""
    return lambda wildcards, attempt: planned(pattern, field)(wildcards) * (1 + attempt) // 2


wildcard_constraints:
    dataset="[^/]+",
    name="[^/]+",
    digest="[0-9a-f]+",
