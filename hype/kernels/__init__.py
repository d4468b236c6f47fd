"""Fused CPU kernels. Each has a plain torch twin that other devices use."""
