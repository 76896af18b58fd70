"""One model for each kind of result, and the store that keeps them."""
