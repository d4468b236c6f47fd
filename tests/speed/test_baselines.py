"""The benchmark's baselines are the same models as ours: from the same weights they take the same steps."""

import numpy as np
import pytest
import torch

from benchmarks import backbones
from hype.kernels.route import plain_routes
from hype.spec.base import load
from hype.training import losses
from tests.graphs.samples import dataset
from tests.training.learners import MODELS, learner, output_and_gradients

GPS = {"backbone": "gps", "structure": "rwse", "structure_width": 4, "bias": "hdse", "readout": "sum"}
CASES = [
    ("with_dgl:transformer", {}, {"encoding": "lap"}, {"level": "node"}),
    ("with_dgl:transformer", {"built_in": True}, {"encoding": "lap"}, {"level": "node"}),
    ("with_dgl:transformer", {}, {"encoding": "lap", "layer_type": "G", "readout": "max"}, {}),
    ("with_dgl:transformer", {"built_in": True}, {"encoding": "lap", "layer_type": "U"}, {"edges": "values"}),
    ("with_pyg:transformer", {}, {"encoding": "lap"}, {"level": "node"}),
    ("with_pyg:transformer", {}, {"encoding": "lap", "layer_type": "U"}, {"edges": "values"}),
    ("with_pyg:deep_gcn", {}, {"backbone": "gcn", "head": "plain"}, {"level": "node"}),
    ("with_pyg:deep_gcn", {"sparse": True}, {"backbone": "gcn", "head": "plain"}, {"level": "node"}),
    ("with_pyg:transformer", {}, {"encoding": "lap", "layer_type": "G", "readout": "max"}, {}),
    ("with_pyg:gps", {}, GPS, {}),
]


@pytest.mark.parametrize(("builder", "options", "model", "data"), CASES)
def test_same_loss_and_gradient(request, builder, options, model, data):
    if "dgl" in builder:
        request.getfixturevalue("dgl")
    ours, ids = learner(dataset(**data), **model), np.array([5] if "gcn" in builder else [5, 6, 7])
    theirs, batch = load(f"benchmarks.{builder}")(ours, [ids], **options), ours.feed.batch(ids)
    found = []
    for (output, labels), net in (
        ((ours.model.eval()(batch), batch.labels), ours.model),
        (theirs.model.eval()(theirs.batch(ids)), theirs.model),
    ):
        loss = losses.loss(ours.feed.info, output, labels)
        gradients = torch.autograd.grad(loss, list(net.parameters()), materialize_grads=True)
        found.append([loss.detach(), sum(gradient.square().sum() for gradient in gradients)])
    torch.testing.assert_close(*found, rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("name", ["gin", "gatedgcn", "sat-subtree", "sat-subgraph", "goat"])
def test_a_model_with_pygs_layers_gives_the_same_output_and_gradient(name):
    ours = learner(**MODELS[name])
    theirs = backbones.baseline(ours)
    assert {type(layer) for layer in theirs.model.modules()} & set(backbones.STAND_INS.values())
    output, gradient = output_and_gradients(ours, np.arange(6))
    with plain_routes():
        expected, their_gradient = output_and_gradients(theirs, np.arange(6))
    torch.testing.assert_close(
        [output, gradient.norm()], [expected, their_gradient.norm()], rtol=1e-3, atol=1e-4
    )
