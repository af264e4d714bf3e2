"""The `errands` suite: goals that are each made of several tasks of the `virtual` and `hard` suites."""

#: Raise it whenever a change to this package could change a score. One to those suites makes a new version by itself.
VERSION = "6"
#: Seconds for each episode, unless `--deadline` is given. A model needs several for each of some hundred steps.
DEADLINE = 7200
#: How crowded the screens are, unless `--clutter` is given.
CLUTTER = 1
