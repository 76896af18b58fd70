"""One HTML page from the result files. docs/report.md says how to read it."""
