"""A state machine that holds both ends of the link to the guarantees of docs/link.md."""
