"""The local server, which reruns a chapter from a form on its page."""
