"""What a formula predicts for a problem, with no trial."""
