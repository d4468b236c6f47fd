"""What runs and studies leave on disk. No torch."""
