"""One file per method. Each gets a simple graph with sorted rows and returns a label for each node."""

DEFAULT_PARTS = 5
