"""What uiautomator2's server means by a selector, for the wire and for the virtual phone alike."""
