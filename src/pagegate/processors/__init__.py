"""The seven stages, a folder each. `contract` says what a stage is given and may do."""
