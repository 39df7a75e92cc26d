"""This package proves that the linked kernels equal the model."""
