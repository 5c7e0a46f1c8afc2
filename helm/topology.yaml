# Each stage and the topics that it reads. A test holds this to src/pagegate/streams/topology.py.
classify: [documents.arrived, documents.rerun]
extract: [pages.extract, pages.extract.bulk]
ocr: [pages.ocr, pages.ocr.bulk]
layout: [pages.layout, pages.layout.bulk]
tables: [pages.tables, pages.tables.bulk]
reconcile: [pages.reconcile]
gate: [documents.gate, documents.actions]
