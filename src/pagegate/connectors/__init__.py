"""Adapters for everything outside the process: stores, brokers, databases, models and local services."""
