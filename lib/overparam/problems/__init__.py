"""Laws of data, each with its scaling and its exact risks."""
