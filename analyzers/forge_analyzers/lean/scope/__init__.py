"""The scope model: which segments does the task account for?

traits      what each segment touches: names, words, definitions
relevance    segment to task
links        segment to segment
clusters     segments grouped by their links
groups       each group held against the rest
corrections  what holds whatever the fitted models say
assess       those steps in a row
labels       asked, needed or beyond, and why
"""
