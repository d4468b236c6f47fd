"""From node states to predictions."""

from itertools import pairwise

from torch import Tensor, nn

from hype.kernels.rows import segment_max, segment_sum
from hype.models.batch import Batch, Layout
from hype.models.layers import Linear
from hype.spec.run import RunSpec

TOKENS = 5


class Head(nn.Module):
    def __init__(self, spec: RunSpec, layout: Layout) -> None:
        super().__init__()
        task, d = layout.info.task, spec.width
        self.readout, self.normalised = (
            spec.readout if task.level == "graph" else None,
            spec.head == "normalised",
        )
        hidden = [d // 2, d // 4] if spec.head == "halving" else [d] * (spec.head_layers - 1)
        self.hidden = nn.ModuleList(Linear(ins, outs, relu=True) for ins, outs in pairwise([d, *hidden]))
        self.out = Linear([d, *hidden][-1], layout.info.outputs * (TOKENS if task.kind == "tokens" else 1))

    def forward(self, x: Tensor, batch: Batch) -> Tensor:
        if self.readout:
            counts = batch.pairs.counts
            x = (segment_max if self.readout == "max" else segment_sum)(x, batch.pairs.graph, len(counts))
            x = (x / counts[:, None] if self.readout == "mean" else x)[: batch.graphs]
        for layer in self.hidden:
            x = nn.functional.normalize(layer(x)) if self.normalised else layer(x)
        return self.out(x)
