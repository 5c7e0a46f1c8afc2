"""All that talks to the outside: stores, brokers, databases, models and local services."""
