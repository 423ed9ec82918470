"""Reads and writes CSV files and xlsx workbooks."""
