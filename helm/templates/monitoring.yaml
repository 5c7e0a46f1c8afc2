{{- if .Values.metrics.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  {{- include "pagegate.metadata" (dict "root" . "labels" .Values.metrics.labels) | nindent 2 }}
spec:
  selector:
    matchLabels:
      {{- include "pagegate.selector" (dict "root" .) | nindent 6 }}
  podMetricsEndpoints:
    - port: metrics
{{- end }}

{{- if .Values.metrics.alerts }}
{{- $ours := printf "{namespace=%q, pod=~\"%s-.*\"}" .Release.Namespace (include "pagegate.name" .) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "pagegate.metadata" (dict "root" . "labels" .Values.metrics.labels) | nindent 2 }}
spec:
  groups:
    - name: pagegate
      rules:
        - alert: PagegateStagePaused
          expr: max by (stage) (pagegate_paused{{ $ours }}) == 1
          for: 5m
          labels: {severity: critical}
          annotations: {summary: "The stage {{ `{{ $labels.stage }}` }} is paused. `pagegate status` says why."}
        - alert: PagegateEventsSetAside
          expr: max by (stage) (pagegate_set_aside{{ $ours }}) > 0
          for: 15m
          labels: {severity: warning}
          annotations: {summary: "A service refuses events of {{ `{{ $labels.stage }}` }}. `pagegate status` says why."}
{{- end }}

{{- if .Values.metrics.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pagegate.metadata" (dict "root" . "name" "dashboard" "labels" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  pagegate.json: {{ .Files.Get "dashboards/pagegate.json" | toJson }}
{{- end }}
