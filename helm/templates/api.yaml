{{- with .Values.api }}
{{- if .enabled }}
{{- $api := dict "root" $ "name" "api" "values" . "args" (list "serve" "--host" "0.0.0.0" "--port" (toString .port))
  "secrets" (dict "PAGEGATE_API_TOKENS" (list .existingSecret "tokens")) "port" .port "live" "/live" "ready" "/ready" }}
{{- include "pagegate.deployment" $api }}
{{- include "pagegate.service" $api }}
{{- include "pagegate.ingress" $api }}
{{- end }}
{{- end }}
