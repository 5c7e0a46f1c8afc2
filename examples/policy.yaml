review_by: 2030-06-15
review_sample: 0.02

limits:
  max_pages: 2000

classes:
  procedure:
    languages: [ko, en]
    required_headings: [Safety]
    min_warnings: 1
    require_owner: true
    require_access: true
  archive:
    max_doubtful_tokens: 5
    max_unreadable_text: 0.25

critical_tokens:
  lot_number: '\bLOT\d{6}\b'

sources:
  plant-manuals:
    class: procedure
    languages: [ko, en]
    overrides:
      - pages: 1
        ocr: always
  old-scans:
    class: archive
    engine: tesseract
    languages: [ru]
    review_by: 2029-01-31
    overrides:
      - pages: 2-4, 10-
        languages: [en]
