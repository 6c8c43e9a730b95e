"""The kinds of instance: how each is read, checked, described and generated."""
