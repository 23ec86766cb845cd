"""Hook managers: programs that own a repository's hooks, and run what their own file lists.

Each has a module with `additions(repo, folder)` and `removals(repo, folder)`, which plan the edits
to its files. `stages.py` then has the manager install the hooks that those edits need.
"""
