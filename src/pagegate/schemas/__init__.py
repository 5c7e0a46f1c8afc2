"""The data that pagegate passes and stores. Every other package may import this one, and it imports none."""
