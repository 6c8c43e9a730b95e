"""The annealer's benchmarks. docs/benchmarks-annealing.md gives their method and results."""
