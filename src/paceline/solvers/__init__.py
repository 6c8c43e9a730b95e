"""Solvers turn a config and an instance into a claim."""
