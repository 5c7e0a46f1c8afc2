{{/* Lets the components in `names` reach DNS and these TCP ports. */}}
{{- define "pagegate.egress" }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "pagegate.metadata" . | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "pagegate.selector" (dict "root" .root) | nindent 6 }}
    matchExpressions:
      - {key: app.kubernetes.io/component, operator: In, values: {{ toJson .names }}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    - ports:
        {{- range uniq .ports }}
        - {port: {{ . }}, protocol: TCP}
        {{- end }}
      {{- with .to }}
      to: {{ toJson . }}
      {{- end }}
    {{- range .extra }}
    - {{ toJson . }}
    {{- end }}
{{- end }}

{{- with .Values.networkPolicy }}
{{- if .enabled }}
{{- $v := $.Values }}
---
# Shuts everything else, in both directions.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  {{- include "pagegate.metadata" (dict "root" $) | nindent 2 }}
spec:
  podSelector:
    matchLabels:
      {{- include "pagegate.selector" (dict "root" $) | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: metrics}, {port: http}]
      {{- with .from }}
      from: {{ toJson . }}
      {{- end }}

{{- $ports := list (include "pagegate.port" $v.s3.endpoint) }}
{{- range splitList "," $v.kafka.bootstrap }}
{{- $ports = append $ports (regexFind ":[0-9]+$" (trim .) | trimPrefix ":" | default "9092") }}
{{- end }}
{{- with $v.schemaRegistry.url }}{{ $ports = append $ports (include "pagegate.port" .) }}{{ end }}
{{- $clients := concat ($.Files.Get "topology.yaml" | fromYaml | keys | sortAlpha) (list "topics" "ledger" "review" "api") }}
{{- include "pagegate.egress" (dict "root" $ "name" "services" "names" $clients "ports" $ports "to" .to "extra" .extraEgress) }}
{{- if $v.ledger.enabled }}
{{- include "pagegate.egress" (dict "root" $ "name" "database" "names" (list "migrate" "ledger" "review") "ports" (list .ledgerPort) "to" .to) }}
{{- end }}
{{- if $v.models.pull }}
{{- include "pagegate.egress" (dict "root" $ "name" "hub" "names" (list "models") "ports" (list 443) "extra" .extraEgress) }}
{{- end }}
{{- end }}
{{- end }}
