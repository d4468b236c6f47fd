"""The one graph container, and its store on disk."""
