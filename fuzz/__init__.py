"""Fuzzing of the parsers that we wrote. `python -m fuzz --help` says how."""
