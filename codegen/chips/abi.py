"""What avr-gcc's calling convention costs a kernel in stack."""

RETURN_ADDRESS = 3  # bytes, on the devices with the most flash
SAVED_BELOW_Y = tuple(range(2, 18))
CALL_SAVED = (*SAVED_BELOW_Y, 28, 29)  # the registers that a function keeps for its caller
SCRATCH = (0, *range(18, 24), 26, 27, 30, 31)  # those that it may change, its result aside
