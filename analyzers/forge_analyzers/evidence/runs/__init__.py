"""Running a check or seeing it run, and keeping what it showed of which files."""
