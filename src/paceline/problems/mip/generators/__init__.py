"""Generators of MIPs. Each is feasible and bounded at every size."""
