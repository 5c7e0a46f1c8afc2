"""Parse, submit and subscribe from Python. The top package offers these names."""
