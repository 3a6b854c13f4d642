"""Airframes and fleets, each laid out once for the terminal, reports, workbooks and the app."""
