"""Arrays, factorisations and the memory limit."""
