"""The algorithms. They take arrays and give arrays, and their callers certify the answers."""
