"""Runs analyses and lays their results out as one offline HTML page."""

from graphtide.report._builder import build
from graphtide.report._page import Page
from graphtide.report._report import Report
from graphtide.report._result_page import page_of

__all__ = ["Page", "Report", "build", "page_of"]
