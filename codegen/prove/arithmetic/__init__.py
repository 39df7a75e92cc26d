"""The proof that the linked kernels equal the model."""
