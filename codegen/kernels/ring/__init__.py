"""The kernels of a ring, with no scheme around them."""
