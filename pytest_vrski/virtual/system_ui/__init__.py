"""What Android itself shows: the launcher, bars, keyboard, shade and system dialogs."""
