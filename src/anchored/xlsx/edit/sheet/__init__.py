"""Editing one worksheet: its cells, and what is attached to them."""
