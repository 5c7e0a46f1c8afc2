"""Kafka clients, and the events as bytes."""
