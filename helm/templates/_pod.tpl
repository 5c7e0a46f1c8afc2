{{/*
Every pod of the chart. It takes: root, name, args and values (resources, and maybe settings and placement).
It may take: command, port, live and ready (paths), secrets (variable: [secret, key]), offline (reaches no service),
models ("read" or "write") and job.
*/}}
{{- define "pagegate.pod" -}}
{{- $v := .root.Values -}}
{{- $claim := and .models (include "pagegate.modelsClaim" .root) -}}
{{- $authorities := dict -}}
{{- range $service, $secret := dict "kafka" $v.kafka.caSecret "s3" $v.s3.caSecret "schema_registry" $v.schemaRegistry.caSecret -}}
{{- if and $secret (not $.offline) }}{{ $_ := set $authorities $service $secret }}{{ end -}}
{{- end -}}
{{- $pod := merge (dict "claim" $claim "authorities" $authorities) (omit . "root") -}}
{{- $_ := set $pod "root" .root -}}
metadata:
  labels:
    {{- include "pagegate.selector" . | nindent 4 }}
  annotations:
    checksum/policy: {{ toYaml $v.policy | sha256sum | quote }}
    {{- with $v.podAnnotations }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  serviceAccountName: {{ include "pagegate.serviceAccount" .root }}
  automountServiceAccountToken: false
  # A service called pagegate-review would otherwise set PAGEGATE_REVIEW_PORT and the like.
  enableServiceLinks: false
  restartPolicy: {{ ternary "OnFailure" "Always" (not (empty .job)) }}
  terminationGracePeriodSeconds: 45
  securityContext: {{ toJson $v.podSecurityContext }}
  {{- with $v.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ . | quote }}
    {{- end }}
  {{- end }}
  {{- range $field, $value := pick .values "nodeSelector" "tolerations" "affinity" }}
  {{- with $value }}
  {{ $field }}: {{ toJson . }}
  {{- end }}
  {{- end }}
  {{- if and $claim $v.models.pull (eq .models "read") }}
  initContainers:
    - name: await-models
      command: [sh, -c, 'until [ -e "$PAGEGATE_MODELS/.pulled" ]; do sleep 2; done']
      {{- include "pagegate.container" $pod | nindent 6 }}
  {{- end }}
  containers:
    - name: {{ .name }}
      command: {{ toJson (.command | default (list "pagegate")) }}
      args: {{ toJson .args }}
      {{- include "pagegate.container" $pod | nindent 6 }}
      {{- if .port }}
      ports:
        - {name: {{ .portName | default "http" }}, containerPort: {{ .port }}}
      startupProbe: {httpGet: {path: {{ .live }}, port: {{ .port }}}, periodSeconds: 2, timeoutSeconds: 5, failureThreshold: 90}
      livenessProbe: {httpGet: {path: {{ .live }}, port: {{ .port }}}, periodSeconds: 20, timeoutSeconds: 5}
      readinessProbe: {httpGet: {path: {{ .ready | default .live }}, port: {{ .port }}}, periodSeconds: 10, timeoutSeconds: 5}
      {{- end }}
  volumes:
    - {name: tmp, emptyDir: {sizeLimit: 2Gi}}
    {{- if $v.policy }}
    - {name: policy, configMap: {name: {{ include "pagegate.name" .root }}-policy}}
    {{- end }}
    {{- range $service, $secret := $authorities }}
    - name: {{ replace "_" "-" $service }}-ca
      secret: {secretName: {{ quote $secret }}, items: [{key: ca.crt, path: ca.crt}]}
    {{- end }}
    {{- if $claim }}
    - {name: models, persistentVolumeClaim: {claimName: {{ quote $claim }}}}
    {{- end }}
{{- end -}}

{{- define "pagegate.container" -}}
{{- $v := .root.Values -}}
image: "{{ $v.image.repository }}:{{ $v.image.tag | default .root.Chart.AppVersion }}"
imagePullPolicy: {{ $v.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
resources: {{ toJson .values.resources }}
{{- if and $v.envFrom (not .offline) }}
envFrom: {{ toJson $v.envFrom }}
{{- end }}
env:
  {{- include "pagegate.env" . | trim | nindent 2 }}
volumeMounts:
  - {name: tmp, mountPath: /tmp}
  {{- if $v.policy }}
  - {name: policy, mountPath: /etc/pagegate/policy, readOnly: true}
  {{- end }}
  {{- range $service, $_ := .authorities }}
  - {name: {{ replace "_" "-" $service }}-ca, mountPath: /etc/pagegate/{{ $service }}, readOnly: true}
  {{- end }}
  {{- if .claim }}
  - {name: models, mountPath: /models, readOnly: {{ eq .models "read" }}}
  {{- end }}
{{- end -}}

{{- define "pagegate.env" -}}
{{- $v := .root.Values -}}
{{- $plain := dict "HOME" "/tmp" "PAGEGATE_TOPIC_PREFIX" $v.kafka.topicPrefix -}}
{{- $secrets := deepCopy (.secrets | default dict) -}}
{{- if not .offline -}}
{{- $_ := mergeOverwrite $plain (dict
  "PAGEGATE_KAFKA_BOOTSTRAP" $v.kafka.bootstrap
  "PAGEGATE_KAFKA_TLS" (include "pagegate.kafkaTls" .root)
  "PAGEGATE_KAFKA_SASL_MECHANISM" $v.kafka.saslMechanism
  "PAGEGATE_KAFKA_OPTIONS" $v.kafka.options
  "PAGEGATE_PARTITIONS" $v.kafka.partitions
  "PAGEGATE_REPLICAS" $v.kafka.replicas
  "PAGEGATE_S3_ENDPOINT" $v.s3.endpoint
  "PAGEGATE_S3_REGION" $v.s3.region
  "PAGEGATE_S3_BUCKET" $v.s3.bucket
  "PAGEGATE_ALLOWED_BUCKETS" (join "," $v.s3.allowedBuckets)
  "PAGEGATE_SCHEMA_REGISTRY_URL" $v.schemaRegistry.url) -}}
{{- range $variable, $source := dict
  "PAGEGATE_KAFKA_USERNAME" (list $v.kafka.existingSecret "username")
  "PAGEGATE_KAFKA_PASSWORD" (list $v.kafka.existingSecret "password")
  "PAGEGATE_S3_ACCESS_KEY" (list $v.s3.existingSecret "access-key")
  "PAGEGATE_S3_SECRET_KEY" (list $v.s3.existingSecret "secret-key")
  "PAGEGATE_SCHEMA_REGISTRY_USERNAME" (list $v.schemaRegistry.existingSecret "username")
  "PAGEGATE_SCHEMA_REGISTRY_PASSWORD" (list $v.schemaRegistry.existingSecret "password") -}}
{{- if first $source }}{{ $_ := set $secrets $variable $source }}{{ end -}}
{{- end -}}
{{- end -}}
{{- range $service, $_ := .authorities -}}
{{- $_ := set $plain (printf "PAGEGATE_%s_CA_FILE" (upper $service)) (printf "/etc/pagegate/%s/ca.crt" $service) -}}
{{- end -}}
{{- if $v.policy }}{{ $_ := set $plain "PAGEGATE_POLICY" "/etc/pagegate/policy/policy.yaml" }}{{ end -}}
{{- if .claim }}{{ $_ := set $plain "PAGEGATE_MODELS" "/models" }}{{ end -}}
{{- if eq (.portName | default "") "metrics" -}}
{{- $_ := mergeOverwrite $plain (dict "PAGEGATE_METRICS_HOST" "0.0.0.0" "PAGEGATE_METRICS_PORT" .port) -}}
{{- end -}}
{{- range $variable, $value := mergeOverwrite $plain $v.settings (.values.settings | default dict) }}
- {name: {{ $variable }}, value: {{ ternary $value (toJson $value) (kindIs "string" $value) | quote }}}
{{- end }}
{{- range $variable, $source := $secrets }}
- {name: {{ $variable }}, valueFrom: {secretKeyRef: {name: {{ first $source | quote }}, key: {{ last $source }}}}}
{{- end }}
{{- end -}}
