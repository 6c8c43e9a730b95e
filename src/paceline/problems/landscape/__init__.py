"""Problems that are solved by walking from a solution to its neighbours.

Only `kernels` imports Numba, and only when a search or a probe starts.
"""

from paceline.problems.landscape.base import Landscape

__all__ = ["Landscape"]
