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

{{- if .Values.metrics.dashboard }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pagegate.metadata" (dict "root" . "name" "dashboard" "labels" (dict "grafana_dashboard" "1")) | nindent 2 }}
data:
  pagegate.json: {{ .Files.Get "dashboards/pagegate.json" | toJson }}
{{- end }}
