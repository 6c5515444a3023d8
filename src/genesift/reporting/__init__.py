"""Figures and the HTML page, made from a result alone."""
