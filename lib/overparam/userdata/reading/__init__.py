"""From a file or a frame to a matrix with named rows and columns."""
