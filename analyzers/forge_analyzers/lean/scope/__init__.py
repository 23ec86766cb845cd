"""The scope model: which segments of a change does the task account for?"""
