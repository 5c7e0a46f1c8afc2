"""The ledger: a SQL projection of verdicts and actions, which can be rebuilt from the events."""
