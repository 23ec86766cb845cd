"""Hook managers: programs that own a repository's hooks, and run what their own file lists.

Each has a module with `additions(repo, folder)` and `removals(repo, folder)`, which plan the edits
to its files. `adoption.py` makes those edits.
"""
