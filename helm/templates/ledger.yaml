{{- $url := dict "PAGEGATE_LEDGER_URL" (list .Values.ledger.existingSecret "url") }}
{{- if .Values.ledger.enabled }}
{{- include "pagegate.job" (dict "root" . "name" "migrate" "args" (list "ledger" "migrate") "secrets" $url) }}
{{- include "pagegate.deployment" (dict "root" . "name" "ledger" "values" .Values.ledger "args" (list "ledger" "run")
  "secrets" $url "single" true "port" .Values.metrics.port "portName" "metrics" "live" "/live" "ready" "/ready") }}
{{- end }}

{{- with .Values.review }}
{{- if .enabled }}
{{- if not $.Values.ledger.enabled }}{{ fail "The review page reads the ledger: enable both, or neither." }}{{ end }}
{{- $review := dict "root" $ "name" "review" "values" . "args" (list "review" "--host" "0.0.0.0" "--port" (toString .port))
  "secrets" (merge (dict "PAGEGATE_REVIEW_USERS" (list .existingSecret "users")) $url) "port" .port "live" "/live" }}
{{- include "pagegate.deployment" $review }}
{{- include "pagegate.service" $review }}
{{- include "pagegate.ingress" $review }}
{{- end }}
{{- end }}
