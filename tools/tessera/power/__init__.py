"""Power traces: their file formats, and attacks on them."""
