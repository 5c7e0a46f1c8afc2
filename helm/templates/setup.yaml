{{- if .Values.serviceAccount.create }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ include "pagegate.serviceAccount" . }}
  namespace: {{ quote .Release.Namespace }}
  annotations: {{ toJson .Values.serviceAccount.annotations }}
{{- end }}

{{- with .Values.policy }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  {{- include "pagegate.metadata" (dict "root" $ "name" "policy") | nindent 2 }}
data:
  policy.yaml: {{ toYaml . | toJson }}
{{- end }}

{{- if .Values.jobs.topics }}
{{- include "pagegate.job" (dict "root" . "name" "topics" "args" (list "setup")) }}
{{- end }}

{{- with .Values.models }}
{{- if .pull }}
{{- include "pagegate.job" (dict "root" $ "name" "models" "models" "write" "offline" true
  "command" (list "sh" "-c") "args" (list (printf "pagegate models pull --lang %s && touch \"$PAGEGATE_MODELS/.pulled\"" (join "," (.languages | default (list "en" "ko" "ru")))))) }}
{{- if not .existingClaim }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  {{- include "pagegate.metadata" (dict "root" $ "name" "models") | nindent 2 }}
spec:
  accessModes: [{{ .accessMode }}]
  {{- with .storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources: {requests: {storage: {{ .size }}}}
{{- end }}
{{- end }}
{{- end }}
