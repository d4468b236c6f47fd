"""A run's own random numbers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import torch
from torch import Tensor


class RunGenerator:
    """While in use it stands in for torch's default one, so a plugin's `nn.Dropout` draws from it too."""

    def __init__(self, seed: int, device: torch.device) -> None:
        self._own = {"random": torch.Generator("cpu").manual_seed(seed)}
        if device.type == "cuda":
            torch.cuda.init()
            self._own["cuda_random"] = torch.Generator(device).manual_seed(seed)

    @property
    def states(self) -> dict[str, Tensor]:
        return {name: generator.get_state() for name, generator in self._own.items()}

    @contextmanager
    def in_use(self) -> Iterator[None]:
        host = self._own["random"]
        callers = torch.get_rng_state()
        torch.set_rng_state(host.get_state())
        if own := self._own.get("cuda_random"):
            # The state is shared, not copied. So a graph that is captured now draws from this run's for good.
            default = torch.cuda.default_generators[torch.cuda.current_device()]
            usual = default.graphsafe_get_state()
            default.graphsafe_set_state(own)
        try:
            yield
        finally:
            if own:
                default.graphsafe_set_state(usual)
            host.set_state(torch.get_rng_state())
            torch.set_rng_state(callers)

    def renew(self) -> None:
        """After a failed capture, torch takes a CUDA generator to be in that capture for good."""
        if old := self._own.get("cuda_random"):
            self._own["cuda_random"] = torch.Generator(old.device).set_state(old.get_state())

    def restore(self, saved: Mapping[str, Tensor]) -> None:
        """A checkpoint from another kind of device has no state for this one."""
        for name in self._own.keys() & saved.keys():
            self._own[name].set_state(saved[name])
