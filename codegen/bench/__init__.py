"""Measures generated code in the simulator, and sets it beside published figures."""
