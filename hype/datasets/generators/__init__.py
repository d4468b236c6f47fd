"""Datasets that need no download: readers with no file to read."""
