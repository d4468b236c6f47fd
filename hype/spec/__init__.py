"""What to run: validated settings, run specifications, and hyperparameters as data."""
