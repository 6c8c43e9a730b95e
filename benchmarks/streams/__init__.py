"""Policies, peers and the plain solver on generated streams."""
