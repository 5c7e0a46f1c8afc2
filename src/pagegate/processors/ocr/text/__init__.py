"""From strips to words: what the engines read, held against the ink."""
