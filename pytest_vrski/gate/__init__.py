"""The trust gate: every action passes it, whatever route it took, and lands in its audit log."""
