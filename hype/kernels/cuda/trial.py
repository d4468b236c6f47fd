"""A backend proves itself on each card, and for each form of its arguments, before its results are used."""

import inspect
import logging
from collections.abc import Callable, Hashable
from functools import wraps
from typing import Any, cast

import torch
from torch import Tensor

from hype.kernels.cuda.pull import block_size
from hype.kernels.route import Function, plain_routes
from hype.kernels.structure import Links
from hype.tensors import cloned

TOLERANCE = 1e-3  # of the largest entry of a result, or of 1
AS_GIVEN = ("mask", "s2")  # the float arguments that cannot be drawn at random
log = logging.getLogger("hype")


def on_trial(plain: Callable[..., Any]) -> Callable[[Function], Function]:
    """The backend returns NotImplemented on a card where it has once failed or differed from `plain`."""

    def decorate(backend: Function) -> Function:
        signature = inspect.signature(backend)
        passed: set[Hashable] = set()
        barred: set[torch.device] = set()

        @wraps(backend)
        def tried(*args: Any, **kwargs: Any) -> Any:
            arguments = signature.bind(*args, **kwargs).arguments
            device = next(iter(arguments.values())).device
            if device in barred:
                return NotImplemented
            form = device, *(_form(name, value) for name, value in arguments.items())
            if form not in passed and device.type != "meta":
                if fault := _fault(backend, plain, arguments, device):
                    barred.add(device)
                    log.warning(
                        f"On {device}, the kernel for {plain.__name__} {fault}. "
                        "Plain torch takes its place, which is slower."
                    )
                    return NotImplemented
                passed.add(form)
            return backend(*args, **kwargs)

        return cast(Function, tried)

    return decorate


def _form(name: str, value: Any) -> tuple[Any, ...]:
    """What decides which programs run. Of a batch, only whether it is empty or dense does."""
    if isinstance(value, Tensor):
        return name, value.dtype, value.shape[1:], value.numel() == 0
    if isinstance(value, Links):
        return name, value.symmetric, len(value.senders) == 0, block_size(len(value.senders), value.nodes)
    return name, value if isinstance(value, int) and name != "size" else type(value)


def _fault(
    backend: Callable[..., Any], plain: Callable[..., Any], arguments: dict[str, Any], device: torch.device
) -> str | None:
    with plain_routes():
        expected = _values_and_gradients(plain, arguments, device)
    try:
        found = _values_and_gradients(backend, arguments, device)
    except torch.OutOfMemoryError:
        raise
    except Exception as error:  # Triton's compiler, the C compiler and the driver each have their own
        reason = str(error).strip().rpartition("\n")[2]
        return f"fails ({type(error).__name__}: {reason})"
    agree = len(found) == len(expected) and all(map(_close, found, expected))
    return None if agree else "differs from its definition"


def _values_and_gradients(
    function: Callable[..., Any], arguments: dict[str, Any], device: torch.device
) -> list[Tensor]:
    """On the caller's graphs, with random numbers: a model's own may be zero, or not finite.

    The caller's generator, mode of differentiation and hooks on saved tensors see nothing of it.
    """
    generator = torch.Generator(device).manual_seed(0)

    def random_like(x: Tensor) -> Tensor:
        return torch.randn(x.shape, generator=generator, device=device)

    hooks = torch.autograd.graph.saved_tensors_hooks(Tensor.detach, lambda x: x)
    with torch.inference_mode(False), torch.enable_grad(), hooks:
        trial = {name: cloned(value) for name, value in arguments.items() if name != "rate"}
        floats = [name for name, x in trial.items() if isinstance(x, Tensor) and x.is_floating_point()]
        trial |= {name: random_like(trial[name]) for name in floats if name not in AS_GIVEN}
        variables = [trial[name].requires_grad_() for name in floats if name not in ("mask", "running")]
        result = function(**trial)
        outputs = [y for y in (result if isinstance(result, tuple) else [result]) if y is not None]
        gradients: tuple[Tensor, ...] = ()
        if any(y.requires_grad for y in outputs):
            weights = [random_like(y) for y in outputs]
            gradients = torch.autograd.grad(outputs, variables, weights, materialize_grads=True)
    updated = [trial["running"]] if "running" in trial else []
    return [y.detach() for y in (*outputs, *gradients, *updated)]


def _close(found: Tensor, expected: Tensor) -> bool:
    if found.shape != expected.shape:
        return False
    allowed = TOLERANCE * max(float(expected.abs().max()), 1) if expected.numel() else 0
    return bool(((found - expected).abs() <= allowed).all())
