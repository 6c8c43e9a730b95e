"""Solving instances that are sent over HTTP."""
