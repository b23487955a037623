"""Tables with a column for each source: a desk's own, and vendors' announcements and snapshots."""
