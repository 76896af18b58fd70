"""One HTML page from the result files. docs/results/reproducing.md says how to read it."""
