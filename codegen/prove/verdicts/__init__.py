"""Proves what a public function does with the results of its kernels: what it accepts and picks.

The function runs from its entry to its return, so it does not matter what the compiler inlines.
Its kernels do not run. A *stand-in* takes the place of each, and writes bytes that may be anything.
"""
