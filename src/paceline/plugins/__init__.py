"""paceline as a solver of SciPy, PuLP and Pyomo."""
