"""The commands that join `vrski`. Each imports what it needs, so that `--help` starts at once."""
