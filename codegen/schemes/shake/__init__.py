"""The public SHAKE calls, which any scheme with a Keccak sponge can add to its folder."""
