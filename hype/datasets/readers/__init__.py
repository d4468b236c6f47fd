"""One reader for each file format. A reader turns a `Job` into an `Info` and chunks of graphs."""
