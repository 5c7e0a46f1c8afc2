# The chart holds no secret. Each `existingSecret` names one that you made, with the keys given beside it.
# Each `caSecret` names one whose ca.crt is the authority to trust.

image:
  repository: pagegate  # Build it from the Dockerfile and push it to your own registry.
  tag: ""  # The chart's appVersion, if empty.
  pullPolicy: IfNotPresent
  pullSecrets: []

kafka:
  bootstrap: kafka:9092
  topicPrefix: pagegate
  partitions: 12  # The most replicas that a stage can use. It cannot change once the topics exist.
  replicas: -1  # Of each topic. -1 leaves it to the broker.
  tls: null  # On whenever existingSecret or caSecret or AWS_MSK_IAM is given, unless this is false.
  saslMechanism: SCRAM-SHA-512  # AWS_MSK_IAM takes the service account's role in place of existingSecret.
  existingSecret: ""  # username, password
  caSecret: ""
  options: {}  # Any librdkafka settings.

s3:
  endpoint: http://s3:9000
  region: ""  # By default the one in the endpoint's name, or else us-east-1.
  bucket: pagegate
  allowedBuckets: []  # Others that an arrival may point into.
  existingSecret: ""  # access-key, secret-key. Without it, the service account's role is used.
  caSecret: ""

schemaRegistry:
  url: ""  # Without a registry, the chart serves the read-only schema look-up.
  existingSecret: ""  # username, password
  caSecret: ""

schemaLookup:
  replicas: 1
  port: 8081
  resources:
    requests: {cpu: 10m, memory: 96Mi}
    limits: {memory: 256Mi}

policy: {}  # The policy file's content. Changing it restarts the pods.
settings: {}  # More environment variables for every pod, such as PAGEGATE_PAGE_SECONDS: 300
envFrom: []  # Such as a secret with the key of a vision model.

# What a stage has unless `stages` says otherwise.
stageDefaults:
  replicas: 1
  workers: 1  # Child processes in each pod. Each uses one core.
  resources:
    requests: {cpu: 250m, memory: 512Mi}
    limits: {memory: 4Gi}  # Above PAGEGATE_PAGE_MEMORY_MB, so that a greedy page is stopped before its pod is.
  autoscaling:  # Needs KEDA.
    enabled: false
    minReplicas: 1
    maxReplicas: 12
    lagThreshold: 200  # Waiting events for each replica.
  nodeSelector: {}
  tolerations: []
  affinity: {}
  settings: {}

stages:
  ocr:
    replicas: 2
    resources:
      requests: {cpu: "1", memory: 1Gi}
    autoscaling:
      lagThreshold: 30

ledger:
  enabled: true
  existingSecret: pagegate-ledger  # url, such as postgresql://USER:PASSWORD@HOST/DATABASE
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}

review:
  enabled: true
  existingSecret: pagegate-review  # users, as name[group,group]:password with commas between
  replicas: 1
  port: 8080
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 2Gi}
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    annotations: {}

api:  # The HTTP API. Uploads pass through each pod's /tmp, which holds 2 GiB.
  enabled: false
  existingSecret: pagegate-api  # tokens, as the JSON list that docs/http.md describes
  replicas: 1
  port: 8780
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 4Gi}
  ingress:
    enabled: false
    className: ""
    host: ""
    tlsSecret: ""
    annotations: {}  # Most controllers need their limit on a request's size raised here.

models:
  pull: true  # A job downloads them into the claim. With false they are there already, or else in the image.
  languages: [en, ko, ru]  # What the job fetches for. It fails if the hub does not give a PP-OCR model.
  existingClaim: ""
  storageClass: ""
  accessMode: ReadWriteMany
  size: 1Gi

jobs:
  topics: true  # Creates the topics and the bucket where they are missing, and corrects the topics' settings.
  resources:
    requests: {cpu: 100m, memory: 256Mi}
    limits: {memory: 1Gi}

metrics:
  port: 9464
  podMonitor: false  # Needs the Prometheus operator.
  alerts: false  # A PrometheusRule, which needs it too.
  dashboard: false  # A ConfigMap for Grafana's sidecar.
  labels: {}

serviceAccount:
  create: true
  name: ""
  annotations: {}

podAnnotations: {}
podSecurityContext:
  runAsNonRoot: true
  runAsUser: 10001
  runAsGroup: 10001
  fsGroup: 10001
  seccompProfile: {type: RuntimeDefault}

networkPolicy:
  enabled: true
  # Pods may reach DNS, and the ports named by kafka.bootstrap, s3.endpoint and schemaRegistry.url.
  to: []  # Peers that narrow those ports to certain hosts.
  ledgerPort: 5432
  extraEgress: []  # Whole rules: for clamd, a vision model, a token service, or brokers that advertise other ports.
  from: []  # Peers that may reach the metrics, the review page, the API and the look-up. Empty means any.
