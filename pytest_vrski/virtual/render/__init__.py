"""From views to positions, and from those to a dump and to pixels."""
