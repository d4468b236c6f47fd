"""HyPE inside a PyG model: ./run python examples/pyg_model.py"""

import torch
from torch import Tensor, nn
from torch_geometric.data import Data
from torch_geometric.datasets import KarateClub
from torch_geometric.nn import GCN

import hype


class Net(nn.Module):
    def __init__(self, features: int, classes: int, k: int, width: int = 32) -> None:
        super().__init__()
        self.gnn = GCN(features, width, num_layers=2)
        self.hype = hype.HyPE(k, width, category=3)
        self.head = nn.Linear(width, classes)

    def forward(self, data: Data) -> Tensor:
        h = self.gnn(data.x, data.edge_index)
        return self.head(self.hype(h, data.initial, data.edge_index))


torch.manual_seed(0)
data = KarateClub()[0]
data.initial = torch.tensor(hype.laplacian_pe(data, k=4) * data.num_nodes**0.5, dtype=torch.float32)
model = Net(data.num_features, classes=4, k=4)
optimiser = torch.optim.Adam(model.parameters(), lr=0.01)
for _ in range(50):
    optimiser.zero_grad()
    nn.functional.cross_entropy(model(data)[data.train_mask], data.y[data.train_mask]).backward()
    optimiser.step()

accuracy = (model(data).argmax(1) == data.y)[~data.train_mask].float().mean()
print(f"Accuracy on the unlabelled nodes: {accuracy:.2f}")
