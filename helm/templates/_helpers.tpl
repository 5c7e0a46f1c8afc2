{{- define "pagegate.name" -}}
{{- $name := ternary .Release.Name (printf "%s-pagegate" .Release.Name) (contains "pagegate" .Release.Name) -}}
{{- $name | trunc 40 | trimSuffix "-" -}}
{{- end -}}

{{- define "pagegate.selector" -}}
app.kubernetes.io/name: pagegate
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- with .name }}
app.kubernetes.io/component: {{ . }}
{{- end }}
{{- end -}}

{{- define "pagegate.metadata" -}}
name: {{ include "pagegate.name" .root }}{{ with .name }}-{{ . }}{{ end }}{{ with .suffix }}-{{ . }}{{ end }}
namespace: {{ .root.Release.Namespace | quote }}
labels:
  {{- include "pagegate.selector" . | nindent 2 }}
  app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
  app.kubernetes.io/managed-by: {{ .root.Release.Service }}
  {{- with .labels }}{{ toYaml . | nindent 2 }}{{ end }}
{{- end -}}

{{- define "pagegate.serviceAccount" -}}
{{- .Values.serviceAccount.name | default (ternary (include "pagegate.name" .) "default" .Values.serviceAccount.create) -}}
{{- end -}}

{{- define "pagegate.kafkaTls" -}}
{{- $kafka := .Values.kafka -}}
{{- ternary $kafka.tls (not (empty (or $kafka.existingSecret $kafka.caSecret (eq $kafka.saslMechanism "AWS_MSK_IAM")))) (kindIs "bool" $kafka.tls) -}}
{{- end -}}

{{/* The brokers as KEDA must name them: it runs in a namespace of its own, where a short name means another service. */}}
{{- define "pagegate.qualifiedBootstrap" -}}
{{- $brokers := list -}}
{{- range splitList "," .Values.kafka.bootstrap -}}
{{- $brokers = append $brokers (regexReplaceAll "^([^.:\\[]+)(:[0-9]+)?$" (trim .) (printf "${1}.%s.svc${2}" $.Release.Namespace)) -}}
{{- end -}}
{{- join "," $brokers -}}
{{- end -}}

{{- define "pagegate.modelsClaim" -}}
{{- .Values.models.existingClaim | default (ternary (printf "%s-models" (include "pagegate.name" .)) "" .Values.models.pull) -}}
{{- end -}}

{{/* The port of a URL. */}}
{{- define "pagegate.port" -}}
{{- $url := urlParse . -}}
{{- regexFind ":[0-9]+$" $url.host | trimPrefix ":" | default (ternary "443" "80" (eq $url.scheme "https")) -}}
{{- end -}}
