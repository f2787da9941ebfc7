"""Masks, tracks and actions from frames."""
