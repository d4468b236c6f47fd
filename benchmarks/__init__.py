"""Speed and memory beside DGL, PyG and networkx. Run `python -m benchmarks`."""

import os

os.environ.setdefault("DGLBACKEND", "pytorch")
