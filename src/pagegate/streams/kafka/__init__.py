"""The stages on Kafka. `commit.py` has the protocol that the guarantees rest on."""
