{{- $topology := .Files.Get "topology.yaml" | fromYaml }}
{{- range $name, $_ := .Values.stages }}
{{- if not (hasKey $topology $name) }}
{{- fail (printf "stages.%s is not a stage. The stages are %s." $name (keys $topology | sortAlpha | join ", ")) }}
{{- end }}
{{- end }}

{{- $kafka := .Values.kafka }}
{{- $iam := eq $kafka.saslMechanism "AWS_MSK_IAM" }}
{{- $secured := or $kafka.existingSecret $kafka.caSecret $iam }}
{{- $scaled := false }}
{{- range $name, $topics := $topology }}
{{- $stage := mergeOverwrite (deepCopy $.Values.stageDefaults) (get $.Values.stages $name | default dict) }}
{{- $workload := dict "root" $ "name" $name "values" $stage "args" (list "run" $name "--workers" (toString $stage.workers))
  "port" $.Values.metrics.port "portName" "metrics" "live" "/live" "ready" "/ready" "models" (ternary "read" "" (eq $name "ocr")) }}
{{- include "pagegate.deployment" $workload }}

{{- if $stage.autoscaling.enabled }}
{{- $scaled = true }}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata:
  {{- include "pagegate.metadata" $workload | nindent 2 }}
spec:
  scaleTargetRef: {name: {{ include "pagegate.name" $ }}-{{ $name }}}
  minReplicaCount: {{ $stage.autoscaling.minReplicas }}
  maxReplicaCount: {{ min $stage.autoscaling.maxReplicas $kafka.partitions }}
  triggers:
    {{- range $topics }}
    - type: kafka
      metadata:
        bootstrapServers: {{ include "pagegate.qualifiedBootstrap" $ | quote }}
        consumerGroup: {{ $kafka.topicPrefix }}.{{ $name }}
        topic: {{ $kafka.topicPrefix }}.{{ . }}
        offsetResetPolicy: earliest
        # Commit markers leave an idle topic a lag of one for each partition.
        lagThreshold: {{ add $stage.autoscaling.lagThreshold $kafka.partitions | quote }}
        tls: {{ ternary "enable" "disable" (eq (include "pagegate.kafkaTls" $) "true") }}
        {{- if $iam }}
        {{- $region := regexFind "[a-z0-9-]+\\.amazonaws\\.com" $kafka.bootstrap | trimSuffix ".amazonaws.com" }}
        sasl: oauthbearer
        saslTokenProvider: aws_msk_iam
        awsRegion: {{ $region | default $.Values.settings.AWS_REGION | required "Set settings.AWS_REGION for MSK's IAM." }}
        {{- else if $kafka.existingSecret }}
        sasl: {{ get (dict "PLAIN" "plaintext" "SCRAM-SHA-256" "scram_sha256" "SCRAM-SHA-512" "scram_sha512") $kafka.saslMechanism }}
        {{- end }}
      {{- if $secured }}
      authenticationRef: {name: {{ include "pagegate.name" $ }}-kafka}
      {{- end }}
    {{- end }}
{{- end }}
{{- end }}

{{- if and $scaled $secured }}
---
apiVersion: keda.sh/v1alpha1
kind: TriggerAuthentication
metadata:
  {{- include "pagegate.metadata" (dict "root" . "name" "kafka") | nindent 2 }}
spec:
  {{- if $iam }}
  podIdentity: {provider: aws, identityOwner: workload}
  {{- end }}
  {{- if or $kafka.existingSecret $kafka.caSecret }}
  secretTargetRef:
    {{- with $kafka.existingSecret }}
    - {parameter: username, name: {{ quote . }}, key: username}
    - {parameter: password, name: {{ quote . }}, key: password}
    {{- end }}
    {{- with $kafka.caSecret }}
    - {parameter: ca, name: {{ quote . }}, key: ca.crt}
    {{- end }}
  {{- end }}
{{- end }}
