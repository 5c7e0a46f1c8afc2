{{- if not .Values.schemaRegistry.url }}
{{- $port := .Values.schemaLookup.port }}
{{- $lookup := dict "root" . "name" "schemas" "values" .Values.schemaLookup "offline" true "port" $port "live" "/subjects"
  "args" (list "schemas" "--host" "0.0.0.0" "--port" (toString $port)) }}
{{- include "pagegate.deployment" $lookup }}
{{- include "pagegate.service" $lookup }}
{{- end }}
