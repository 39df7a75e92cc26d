"""One self-contained HTML page about a parameter set."""
