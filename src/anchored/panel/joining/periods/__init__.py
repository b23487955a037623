"""Joining a company's period labels, where they surely name one period."""
