"""Scores results against gold, and compares a candidate with a baseline. See docs/evaluation.md."""
