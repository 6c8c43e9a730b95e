"""Policies pick the configs for a race and learn from its result."""
