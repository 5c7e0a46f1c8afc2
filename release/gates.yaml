# What every change must pass on the generated gold set, in each stratum. scripts/release-gate runs it.
gates:
  - {metric: warning_recall, min: 0.995}
  - {metric: critical_tokens_accepted, min: 0.999}
  - {metric: citation_round_trip, min: 1.0}
  - {metric: unparsed_pages, max: 0.001}
  - {metric: rejected, min: 1.0}
  - {metric: binding, min: 0.95, strata: [borderless-table, merged-headers, table-over-pages]}

  # No worse than baseline.json. Without the first two, holding everything back would pass the gates above.
  - {metric: accepted, worse_by: 0}
  - {metric: whole_pages, worse_by: 0}
  - {metric: order_adjacent, worse_by: 0}
  - {metric: order_pairs, worse_by: 0}
  - {metric: order_edit, worse_by: 0}
  - {metric: section_violations, worse_by: 0}
  - {metric: table_recall, worse_by: 0}
  - {metric: table_precision, worse_by: 0}
  - {metric: table_shape, worse_by: 0}
  - {metric: table_headers, worse_by: 0}
  - {metric: table_spans, worse_by: 0}
  - {metric: teds, worse_by: 0}
  - {metric: binding, worse_by: 0}
