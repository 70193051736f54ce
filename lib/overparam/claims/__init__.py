"""Each chapter's statements with their tests, and the checks that teach nothing."""
