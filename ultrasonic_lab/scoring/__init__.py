"""Scores against the truth, and their report."""
