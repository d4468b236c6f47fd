"""One module a table. Each defines `build(results) -> Table`."""
