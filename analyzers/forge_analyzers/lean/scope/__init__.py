"""The scope model: which segments does the task account for?

ask          the task, its requests and its context, as weighted words
traits       what each segment touches: names, words, definitions
assets       the same for styles, templates and translations
matches      the words that each segment shares with each of those texts
relevance    segment to task
links        segment to segment
bonds        the links that need no model
clusters     segments grouped by their links
groups       each group held against the rest
requested    the segments that are plainly asked for
corrections  what holds whatever the fitted models say
assess       those steps in a row
served       the files that serve each request
labels       asked, needed or beyond, and why
"""
