"""The one reader and the one writer of the files that users name."""
