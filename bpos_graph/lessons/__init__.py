"""Drafting and gating lessons, and proposing pages from them."""
