"""Recording a phone to a folder, and playing it back strictly (the player) or freely (the walker)."""
