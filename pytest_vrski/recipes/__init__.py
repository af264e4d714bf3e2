"""Recipes: short flows through an app, as YAML, that run on any session and prove their own success."""
