"""Renderers: typed data in, text out."""
