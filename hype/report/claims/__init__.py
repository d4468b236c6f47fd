"""The papers' empirical claims: what they say (catalogue), how each is measured, and the verdicts."""
