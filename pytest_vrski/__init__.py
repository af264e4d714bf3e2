"""Give pytest an Android phone."""
