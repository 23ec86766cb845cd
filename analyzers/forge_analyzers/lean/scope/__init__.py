"""The scope model: which segments of a change does the task account for?

words   the task and the code as weighted words
traits  what each segment touches
links   how relevant each segment is to the task, and how closely any two are linked
groups  linked segments gathered, and each group held against the rest
strays  the groups that are beyond the task
labels  asked, needed or beyond for each segment, and why
pieces  a large change cut along its weakest links
"""
