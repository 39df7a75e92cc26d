"""Runs a generated folder as a program of this computer, for the tests and the benchmarks."""
