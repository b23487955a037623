"""Forecasts from ratios that revert to their means."""
