"""Makes a cipher's sliced variants from its circuit."""
