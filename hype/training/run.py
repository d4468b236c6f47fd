"""Train one run in its folder, and return what goes into its record."""

from pathlib import Path
from typing import Any

import numpy as np
import torch

from hype.errors import HypeError
from hype.files import atomic_file, write_text
from hype.graphs.store import read_graphs
from hype.kernels.rows import gather
from hype.models.model import Model
from hype.records.record import EMBEDDINGS, HISTORY, WEIGHTS
from hype.spec.arms import Arm
from hype.spec.backbones import BACKBONES
from hype.spec.run import RunSpec
from hype.training import checkpoint
from hype.training.devices import prepare
from hype.training.feed import layout_of
from hype.training.learner import TEST, TRAIN, Learner, open_feed
from hype.training.loop import Loop, Supervision
from hype.training.metrics import constant_score

SAMPLED_NODES = 1000


def train(
    spec: RunSpec, arm: Arm, data: Path, folder: Path, device: str, supervision: Supervision
) -> dict[str, Any]:
    return fit(Learner(spec, arm, open_feed(spec, arm, data, prepare(device))), folder, supervision)


def count(
    spec: RunSpec, arm: Arm, data: Path, folder: Path, device: str, supervision: Supervision
) -> dict[str, Any]:
    stored = read_graphs(data / "graphs")
    return {"parameters": _parameters(Model(spec, arm, layout_of(stored.graphs, stored.info)))}


def fit(learner: Learner, folder: Path, supervision: Supervision) -> dict[str, Any]:
    progress = Loop(learner, checkpoint.Checkpoints(folder), supervision).run()
    model, feed, history = learner.model, learner.feed, progress.history
    rows: list[Any] = [history[0].keys(), *(row.values() for row in history)]
    write_text(folder / HISTORY, "".join(",".join(map(str, row)) + "\n" for row in rows))
    scaling = {
        role: {"mean": encoded.mean, "scale": encoded.scale} for role, encoded in feed.encodings.items()
    }
    note = {"layout": learner.layout.model_dump(mode="json"), "scaling": scaling}
    checkpoint.save(folder / WEIGHTS, {"model": model.state_dict()}, note)

    loss, test = learner.evaluate(TEST)  # the one look at the test split
    if not np.isfinite(loss):
        raise HypeError(f"{learner.spec.id}: the test loss is {loss}.")
    measures: dict[str, Any] = {
        "constant": constant_score(feed.info, learner.labels(TRAIN), learner.labels(TEST))
    }
    if learner.spec.learn_curvature:
        measures["curvatures"] = model.get_submodule("positions").curvatures().tolist()  # type: ignore[operator]
    if feed.info.single_graph and not BACKBONES[learner.spec.backbone].attends:
        measures["dirichlet_energy"] = _inspect_states(learner, folder)
    return {
        "parameters": _parameters(model),
        "metric": feed.info.task.metric,
        "valid": history[progress.best_epoch - 1]["valid"],
        "test": test,
        "best_epoch": progress.best_epoch,
        "epochs": len(history),
        "seconds": round(sum(row["seconds"] for row in history), 3),
        "device": torch.cuda.get_device_name() if feed.device.type == "cuda" else "cpu",
        "measures": measures,
    }


def _parameters(model: Model) -> int:
    return sum(p.numel() for p in model.parameters())


@torch.no_grad()
def _inspect_states(learner: Learner, folder: Path) -> float:
    """The Dirichlet energy of the last states at unit length. Seed 0 also keeps a sample of them."""
    model, batch = learner.model.eval(), learner.feed.batch(learner.feed.members(TEST))
    states = model.states(batch)
    if learner.spec.seed == 0:
        sample = {"hidden": states, "labels": None if batch.labels is None else batch.labels[:, 0]}
        if model.positions is not None and batch.initial is not None:
            sample["positions"] = model.positions.encode(batch.initial, batch.links)
        nodes = np.sort(np.random.default_rng(0).permutation(len(states))[:SAMPLED_NODES])
        arrays: dict[str, Any] = {
            name: x.cpu().numpy()[nodes] for name, x in sample.items() if isinstance(x, torch.Tensor)
        }
        with atomic_file(folder / EMBEDDINGS) as stream:
            np.savez(
                stream,
                **{name: x if name == "labels" else x.astype(np.float16) for name, x in arrays.items()},
            )
    unit = torch.nn.functional.normalize(states)
    gaps = gather(unit, batch.links.senders) - gather(unit, batch.links.receivers)
    return float((gaps**2).sum() / 2 / max(len(gaps), 1))
