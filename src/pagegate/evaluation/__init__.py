"""Scoring results against gold, and holding a candidate against a baseline. See docs/evaluation.md."""
