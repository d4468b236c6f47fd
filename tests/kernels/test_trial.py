"""A kernel that is wrong on some card must not reach the results."""

from inspect import unwrap

import pytest
import torch
from torch.utils.checkpoint import checkpoint

from hype.kernels import mobius
from hype.kernels.cuda import language
from hype.kernels.cuda import propagate as backend
from hype.kernels.cuda.batch_norm import masked_norm
from hype.kernels.cuda.trial import on_trial
from hype.kernels.propagate import propagate
from hype.kernels.route import plain_routes
from hype.kernels.rows import gather
from tests.kernels.backends import running_on
from tests.kernels.cases import LINKS
from tests.kernels.compare import assert_close, randn, values_and_gradients
from tests.kernels.test_operations import moved

pytestmark = pytest.mark.gpu
unit = unwrap(mobius.unit)


def does_not_compile(*_, **__):
    raise RuntimeError("a long listing\nno C compiler")


WRONG = {
    "values": lambda x: unit(x) + 0.01,
    "gradients": lambda x: unit(x) + (x - x.detach()),
    "not a number": lambda x: unit(x) * torch.nan,
    "shape": lambda x: unit(x)[None],
    "error": does_not_compile,
}


@pytest.mark.parametrize("fault", WRONG)
def test_a_wrong_backend_is_barred_and_named_once(fault, caplog):
    tried = on_trial(mobius.unit)(lambda x: WRONG[fault](x))
    with torch.inference_mode():
        assert [tried(torch.zeros(5, width)) for width in (3, 3, 4)] == [NotImplemented] * 3
    (message,) = caplog.messages
    assert "the kernel for unit" in message
    assert ("fails (RuntimeError: no C compiler)" if fault == "error" else "differs") in message


def test_a_norm_must_also_update_its_running_moments(caplog):
    tried = on_trial(masked_norm)(
        lambda x, weight, bias, running, real: masked_norm(x, weight, bias, running.clone(), real)
    )
    assert tried(randn(5, 3), randn(3), randn(3), randn(2, 3), torch.arange(5) < 4) is NotImplemented
    assert "differs" in caplog.text


def test_each_width_is_tried_once(caplog):
    calls = []

    @on_trial(mobius.unit)
    def wrong_when_wide(x):
        calls.append(len(x))
        return unit(x) * (2 if x.shape[1] > 4 else 1)

    for rows in 5, 6:
        assert torch.equal(wrong_when_wide(randn(rows, 4)), unit(randn(rows, 4)))
    assert calls == [5, 5, 6]
    assert not caplog.messages
    assert wrong_when_wide(randn(5, 8)) is NotImplemented


@pytest.mark.parametrize("mode", ["inference", "checkpoint"])
def test_a_trial_leaves_the_caller_alone(mode, caplog):
    tried = on_trial(gather)(lambda x, index: x[index])
    before = torch.get_rng_state()
    with torch.inference_mode(mode == "inference"):
        x = torch.full((3, 2), torch.nan, requires_grad=True)
        found = checkpoint(tried, x, torch.tensor([2, 0, 2]), use_reentrant=False)
    if mode == "checkpoint":
        assert torch.autograd.grad(found.sum(), x)[0].tolist() == [[1, 1], [0, 0], [2, 2]]
    assert found.shape == (3, 2)
    assert torch.equal(torch.get_rng_state(), before)
    assert not caplog.messages


@pytest.mark.parametrize("start", [does_not_compile, lambda program, count, given, _: given[-1].fill_(1)])
def test_a_card_on_which_a_program_is_wrong_gives_right_results(start, monkeypatch, caplog):
    monkeypatch.setattr(backend, "_with_triton", on_trial(propagate)(unwrap(backend._with_triton)))
    monkeypatch.setattr(language, "start", start)
    x = randn(LINKS.nodes, 7)
    with plain_routes():
        expected = values_and_gradients(lambda x: propagate(x, LINKS), [x])
    with running_on("cuda", trials=True) as device:
        links = moved(LINKS, device, None)
        for _ in range(2):
            assert_close(values_and_gradients(lambda x: propagate(x, links), [x.to(device)]), expected)
    assert len(caplog.messages) == 1
