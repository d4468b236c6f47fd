"""What holds for every backbone."""

import numpy as np
import pytest
import torch

import hype
from hype.encodings.adjacency import adjacency
from hype.kernels.route import plain_routes
from hype.models.batch import pad
from hype.training import losses
from tests.graphs.samples import dataset
from tests.kernels.compare import assert_close
from tests.training.learners import MODELS, learner, output_and_gradients

IDS = np.array([7, 0, 1, 2, 12, 5])
DATA = {
    "codes": dataset(),
    "values": dataset(edges="values", directed=True),
    "none": dataset(level="node", edges=None),
}


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("edges", DATA)
def test_kernels_and_plain_routes_agree(name, edges):
    ours = learner(DATA[edges], **MODELS[name])
    found = output_and_gradients(ours, IDS)
    with plain_routes():
        assert_close(found, output_and_gradients(ours, IDS), 2e-3 if name == "grit" else 2e-4)


@pytest.mark.parametrize("name", MODELS)
def test_in_evaluation_a_graph_does_not_depend_on_its_batch(name):
    ours = learner(**MODELS[name], dropout=0.2, attention_dropout=0.2, pe_dropout=0.2)
    ours.step(IDS, 0.01)
    model = ours.model.eval()
    alone = torch.cat([model(ours.feed.batch(IDS[i : i + 1])) for i in range(len(IDS))])
    torch.testing.assert_close(model(ours.feed.batch(IDS)), alone, atol=1e-5, rtol=1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_a_batch_of_one_node_trains(name):
    assert learner(**MODELS[name]).step(np.array([0]), 0.01).isfinite()


@pytest.mark.parametrize("name", MODELS)
def test_training_never_waits_for_the_device_and_leaves_nothing_on_the_host(name):
    """Tensors on the meta device have no values, so reading one or mixing in a host tensor raises."""
    ours = learner(device="meta", **MODELS[name], dropout=0.1, clip=1, accumulate=2, standardise=True)
    assert ours.step(ours.epoch(0)[0], 0.01).is_meta


@pytest.mark.gpu
@pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA device")
@pytest.mark.parametrize("name", MODELS)
def test_cuda_agrees_with_the_cpu_and_repeats(name):
    from hype.training.devices import prepare

    prepare("cuda")
    first, second = (learner(device="cuda", **MODELS[name]) for _ in range(2))
    assert_close(output_and_gradients(first, IDS), output_and_gradients(learner(**MODELS[name]), IDS), 5e-3)
    for ours in first, second:
        for _ in range(2):  # the trials of its kernels and of its graph do wait
            ours.step(IDS, 0.01)
        torch.cuda.set_sync_debug_mode("error")
        try:
            ours.step(IDS, 0.01)
        finally:
            torch.cuda.set_sync_debug_mode("default")
    assert torch.equal(first.optimiser.flat, second.optimiser.flat)


@pytest.mark.parametrize("name", MODELS)
def test_bfloat16_is_close(name):
    exact, rough = (learner(**MODELS[name], precision=p).step(IDS, 0.01) for p in ("float32", "bfloat16"))
    assert exact != rough
    assert float(rough) == pytest.approx(float(exact), rel=0.05)


@pytest.mark.parametrize("name", [name for name in MODELS if "bias" in MODELS[name] and name != "gt-N-spd"])
def test_a_zero_bias_gives_the_backbone_exactly(name):
    biased, plain = learner(**MODELS[name]), learner(**MODELS[name] | {"bias": "none"})
    expected = plain.model(plain.feed.batch(IDS))
    assert not torch.equal(biased.model(biased.feed.batch(IDS)), expected)
    for parameter in biased.model.bias.out.parameters():
        parameter.data.zero_()
    assert torch.equal(biased.model(biased.feed.batch(IDS)), expected)


def test_dense_graphs_take_the_masked_route_to_the_same_result():
    ours = learner(dataset(degree=6), encoding="1", bias="spd")
    expected = output_and_gradients(ours, IDS)
    ours.model.backbone.masked = True
    assert_close(output_and_gradients(ours, IDS), expected, 1e-4)


@pytest.mark.parametrize("layer_type", "NGU")
@pytest.mark.parametrize("edges", DATA)
def test_static_shapes_change_no_result(layer_type, edges):
    found = []
    for static in False, True:
        ours = learner(
            DATA[edges], layer_type=layer_type, encoding="1", static_shapes=static, dropout=0.2, batch_size=6
        )
        loss = ours.step(IDS, 0.0)
        found.append([loss, ours.optimiser.gradient, *ours.model.buffers()])
    assert_close(*found, 1e-4)


def test_static_shapes_are_few():
    ours, random = learner(dataset(200, "node", "classes")), np.random.default_rng(0)
    batches = [ours.feed.batch(random.choice(200, 64)) for _ in range(50)]
    padded = [pad(batch, node_labels=True) for batch in batches]
    assert len({(batch.links.nodes, len(batch.links.senders)) for batch in padded}) <= 5
    assert losses.loss(ours.feed.info, ours.model(padded[0]), padded[0].labels).isfinite()


@pytest.mark.parametrize("levels", [1, 3])
def test_batches_carry_the_public_distances(levels):
    ours = learner(backbone="gps", bias="hdse", coarsening="newman", levels=levels)
    distances, graphs = ours.feed.batch(IDS).distances, ours.feed.graphs
    each = [hype.hierarchy_distances(adjacency(graphs.structure(i, i + 1)), "newman", levels) for i in IDS]
    assert np.array_equal(
        distances.tuples[distances.rows], np.concatenate([d.reshape(-1, levels + 1) for d in each])
    )


def test_all_pairs_are_refused_on_large_graphs(monkeypatch):
    monkeypatch.setattr("hype.parts.needs.MAX_PAIR_NODES", 10)
    for values in {"backbone": "grit"}, {"attention": "all"}:
        with pytest.raises(hype.HypeError, match="limited to 10 nodes"):
            learner(**values)
