apiVersion: v2
name: pagegate
description: The stages, the ledger and the review page. Kafka, S3 and PostgreSQL are external.
type: application
version: 0.2.0
appVersion: 0.2.0
kubeVersion: ">=1.27.0-0"
