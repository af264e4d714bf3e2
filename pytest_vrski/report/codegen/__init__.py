"""From a recording to a pytest test or a recipe that does the same."""
