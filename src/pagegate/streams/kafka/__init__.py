"""The stages on Kafka. `worker/commit.py` has the protocol that the guarantees rest on."""
