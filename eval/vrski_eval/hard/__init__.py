"""The `hard` suite: long tasks that a careful person passes, and a hasty one does not."""

#: Raise it whenever a change to a task or to the virtual phone could change a score.
VERSION = "6"
#: Seconds for each episode, unless `--deadline` is given.
DEADLINE = 1800
#: How crowded the screens are, unless `--clutter` is given.
CLUTTER = 1
