apiVersion: v2
name: pagegate
description: The stages, the ledger, the review page and the HTTP API. Kafka, S3 and PostgreSQL are external.
type: application
version: 0.3.0
appVersion: 0.3.0
kubeVersion: ">=1.27.0-0"
