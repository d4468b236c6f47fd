"""Training that also notes the best test score of any epoch, which is what HyPE-GT's released code reports.

The note steers nothing: the weights, the epoch and the record's `test` are still those chosen on validation.
"""

from dataclasses import replace
from typing import Any

from hype.parts.run import RunSpec
from hype.spec.dataset import LOWER_IS_BETTER
from hype.training.checkpoint import Checkpoints
from hype.training.dataset import TEST
from hype.training.loop import Loop
from hype.training.run import Workplace, conclude, fit, open_learner


def train(spec: RunSpec, place: Workplace) -> dict[str, Any]:
    learner = open_learner(spec, place)
    if place.blind:
        return fit(learner, place)

    def peek(row: dict[str, float]) -> None:
        place.supervision.on_epoch(dict(row))
        # In the loop's own row, so that checkpoints keep it.
        row["peeked"] = learner.evaluate(TEST, place.supervision.meanwhile)[1]

    progress = Loop(learner, Checkpoints(place.folder), replace(place.supervision, on_epoch=peek)).run()
    best = min if learner.feed.info.task.metric in LOWER_IS_BETTER else max
    peak = best(progress.history, key=lambda row: row["peeked"])
    result = conclude(learner, progress, place)
    # No bare number, so that nothing which lists a record's numbers shows it.
    result["measures"]["chosen_on_test"] = {"epoch": peak["epoch"], "score": peak["peeked"]}
    return result
