"""The `virtual` suite: every template in this package's modules."""

#: Raise it whenever a change to a task or to the virtual phone could change a score.
VERSION = "4"
