"""Figures and the HTML page. The only user of matplotlib."""
