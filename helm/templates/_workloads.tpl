{{/* A deployment with its disruption budget. It takes what pagegate.pod takes. */}}
{{- define "pagegate.deployment" }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "pagegate.metadata" . | nindent 2 }}
spec:
  {{- if not (dig "autoscaling" "enabled" false .values) }}
  replicas: {{ dig "replicas" 1 .values }}
  {{- end }}
  {{- if .single }}
  strategy: {type: Recreate}
  {{- else }}
  # A pod that fails its self-test never gets ready, so a bad release leaves the old pods at work.
  strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 0, maxSurge: 25%}}
  {{- end }}
  selector:
    matchLabels:
      {{- include "pagegate.selector" . | nindent 6 }}
  template:
    {{- include "pagegate.pod" . | nindent 4 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "pagegate.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "pagegate.selector" . | nindent 6 }}
{{- end }}

{{- define "pagegate.service" }}
---
apiVersion: v1
kind: Service
metadata:
  {{- include "pagegate.metadata" . | nindent 2 }}
spec:
  ports:
    - {name: http, port: {{ .port }}, targetPort: http}
  selector:
    {{- include "pagegate.selector" . | nindent 4 }}
{{- end }}

{{- define "pagegate.ingress" }}
{{- if .values.ingress.enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "pagegate.metadata" . | nindent 2 }}
  annotations: {{ toJson .values.ingress.annotations }}
spec:
  {{- with .values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  tls:
    - hosts: [{{ required (printf "%s.ingress.host is needed" .name) .values.ingress.host | quote }}]
      {{- with .values.ingress.tlsSecret }}
      secretName: {{ quote . }}
      {{- end }}
  rules:
    - host: {{ quote .values.ingress.host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend: {service: {name: {{ include "pagegate.name" .root }}-{{ .name }}, port: {name: http}}}
{{- end }}
{{- end }}

{{/* A job's pod cannot be changed, so its name follows the pod: an upgrade that changes it runs a new job. */}}
{{- define "pagegate.job" }}
{{- $_ := set (set . "job" true) "values" .root.Values.jobs }}
{{- $pod := include "pagegate.pod" . }}
---
apiVersion: batch/v1
kind: Job
metadata:
  {{- include "pagegate.metadata" (set . "suffix" (sha256sum $pod | trunc 8)) | nindent 2 }}
spec:
  backoffLimit: 10
  template:
    {{- $pod | nindent 4 }}
{{- end }}
