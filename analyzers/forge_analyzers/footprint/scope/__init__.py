"""The scope model: which units does the task account for?

profile      what each unit touches: names, words, definitions
relevance    unit to task
links        unit to unit
clusters     units grouped by their links
groups       each group held against the rest
corrections  what holds whatever the fitted models say
assess       those steps in a row
labels       asked, needed or beyond, and why
"""
