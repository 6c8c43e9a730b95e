"""What earlier instances suggest for a new one."""
