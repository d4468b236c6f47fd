"""One file per study: which runs it needs."""
