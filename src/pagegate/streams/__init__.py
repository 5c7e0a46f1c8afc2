"""The topology, and the two runtimes that drive the stages through it."""
