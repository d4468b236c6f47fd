"""From settings to jobs, and the jobs themselves. Planning imports no torch."""
