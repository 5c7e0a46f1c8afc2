"""Each stage's work on one event, which runs in a sandbox and returns the events to send."""
