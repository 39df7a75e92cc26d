"""Makes one small edit at a time to a generated folder, and sees that it is refused."""
