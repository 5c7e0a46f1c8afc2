"""Apache Kafka and MinIO on loopback, with no Docker and no root."""
