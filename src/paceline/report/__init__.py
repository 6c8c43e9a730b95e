"""Whether racing helps, as one HTML page that is made from the store alone."""

from paceline.report.page import LiveReport, render
from paceline.report.sheet import write_csv

__all__ = ["LiveReport", "render", "write_csv"]
