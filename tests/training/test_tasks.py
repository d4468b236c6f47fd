import numpy as np
import pytest
import torch
from sklearn import metrics
from torch.nn import functional as F

from hype.graphs.graphset import Info
from hype.spec.dataset import Task
from hype.training.losses import loss
from hype.training.metrics import constant_score, score
from tests.kernels.compare import randn


def info(kind, metric, outputs, evaluator=None):
    return Info(task=Task(level="graph", kind=kind, metric=metric, evaluator=evaluator), outputs=outputs)


def test_block_models_are_scored_by_mean_recall():
    labels, always_zero = np.array([[0], [0], [0], [1]]), np.zeros((4, 1), int)
    assert score(info("classes", "balanced_accuracy", 2), always_zero, labels) == 0.5
    for evaluator in None, "ogbg-ppa":
        assert score(info("classes", "accuracy", 2, evaluator), always_zero, labels) == 0.75
    assert constant_score(info("classes", "accuracy", 2), labels, 1 - labels) == 0.25


def test_class_weights():
    output, labels = randn(6, 3), torch.tensor([0, 0, 0, 1, 2, -1])
    expected = F.cross_entropy(output, labels, torch.tensor([2 / 5, 4 / 5, 4 / 5]), ignore_index=-1)
    torch.testing.assert_close(
        loss(info("classes", "balanced_accuracy", 3), output, labels[:, None]), expected
    )


def test_missing_labels_are_masked_in_loss_and_metric():
    output, labels = randn(30, 3).requires_grad_(), (randn(3, 30).T > 0).float()
    labels[::4, 0] = labels[:, 2] = torch.nan
    known, found = ~labels.isnan(), loss(info("binary", "ap", 3), output, labels)
    torch.testing.assert_close(found, F.binary_cross_entropy_with_logits(output[known], labels[known]))
    assert not torch.autograd.grad(found, output)[0][~known].any()
    output, labels, known = output.detach().numpy(), labels.numpy(), known.numpy()
    for kind, metric, theirs in [
        ("binary", "ap", metrics.average_precision_score),
        ("binary", "auroc", metrics.roc_auc_score),
        ("regression", "mae", metrics.mean_absolute_error),
        ("regression", "rmse", metrics.root_mean_squared_error),
    ]:
        expected = np.mean([theirs(labels[known[:, c], c], output[known[:, c], c]) for c in (0, 1)])
        assert score(info(kind, metric, 3), output, labels) == pytest.approx(expected)


def test_f1_stops_at_the_end_token_and_misses_words_outside_the_vocabulary():
    unknown, end, outside = 3, 4, 7
    predicted, references = np.array([[0, unknown, end, 1, 1]]), np.array([[0, 1, outside, -1]])
    assert score(info("tokens", "f1", 5), predicted, references) == pytest.approx(2 / (2 + 3))
