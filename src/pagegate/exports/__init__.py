"""Everything that is derived from the canonical document."""
