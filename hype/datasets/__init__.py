"""The catalogue, downloads, one reader per format, and generators."""
