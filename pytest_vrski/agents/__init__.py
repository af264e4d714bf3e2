"""The perceive, think, act loop and its model back ends."""
