"""Agents by name: the built-in ones that calibrate a suite, or the user's `module:callable`."""
