"""Tracks start, time and stop runs."""
