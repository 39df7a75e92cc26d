"""The engine of `rlwe-avr gateway`: the link's far end, with its port, its state and its events."""
