"""One module a figure. Each defines `build(results) -> Plot`."""
