"""Files that are in a change without being a part of it. `find.py` asks each sort in turn."""
