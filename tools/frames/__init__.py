"""Measures the frames of compiled C, for the table that codegen/kernels/stack.py reads."""
