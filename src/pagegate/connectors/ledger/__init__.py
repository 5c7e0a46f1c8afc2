"""The ledger: verdicts and actions as rows that can be asked about. It holds nothing that its events do not."""
