# Runs a small PostgreSQL and NATS in the release, and one replica of each service.
evaluation: false

image:
  # Required. The browser's image is this repository with "-browser" added.
  repository: ""
  # Default: the chart's appVersion.
  tag: ""
  pullSecrets: []

postgres:
  # Without credentials, such as postgresql://db.example:5432/errand.
  url: ""
  # A Secret with the `username` and `password` of the role that migrates.
  migrationSecret: ""
  # Verifies the server's certificate and name. Turn it off only if a mesh encrypts the traffic.
  tls: true
  # A Secret whose ca.crt signed the server's certificate. Default: the public authorities.
  caSecret: ""
  # Where the server is, as NetworkPolicy peers.
  peers: []

# Give this a new value, such as today's date, whenever you restore the database. The migration job then
# closes the runs that the backup caught unfinished, once, and no service starts until it has.
restoreId: ""

nats:
  # Without credentials, such as tls://nats.example:4222. With nats:// nothing is encrypted.
  url: ""
  caSecret: ""
  peers: []

certificates:
  # Have cert-manager issue and renew them. Otherwise every install and upgrade issues new ones.
  certManager: false
  # An issuer that signs for this release alone and fills in ca.crt. Default: one of the chart's own.
  issuerRef: {}

secrets:
  # Passwords and keys are made once and kept. Turn this off to supply those Secrets yourself.
  generate: true

# Whose the first token is. The principal is added to the directory if it is not there.
bootstrap:
  tenant: main
  principal: operator

# The directory file. A principal that lists no scopes gets them all.
directory:
  tenants: {}
  denials: []

ingress:
  # The console and the HTTP API. Without a host there is no Ingress.
  host: ""
  # gRPC. Default: grpc.<host>.
  grpcHost: ""
  className: ""
  # A certificate for both hosts. Default: the controller's own.
  tlsSecret: ""
  annotations: {}
  grpcAnnotations: {}

# The console's origin, if something other than the Ingress leads to it.
publicUrl: ""

# Who may connect to the gateway, as NetworkPolicy peers. Default: anyone.
clients: []

# Where pods may send DNS queries, as NetworkPolicy peers. An empty list means anywhere.
resolvers:
  - namespaceSelector: {}
  # A node's own cache and a cloud's resolver are not pods. They listen on a link-local address, or on
  # the DNS Service's.
  - ipBlock: { cidr: 10.0.0.0/8 }
  - ipBlock: { cidr: 100.64.0.0/10 }
  - ipBlock: { cidr: 169.254.0.0/16 }
  - ipBlock: { cidr: 172.16.0.0/12 }
  - ipBlock: { cidr: 192.168.0.0/16 }
  - ipBlock: { cidr: "fc00::/7" }
  # GKE's default range for Services.
  - ipBlock: { cidr: 34.118.224.0/20 }

metrics:
  # Who may read metrics on port 9464, as NetworkPolicy peers. With nobody, none are served.
  scrapers: []
  # Adds a PodMonitor, and a PrometheusRule with the alerts.
  prometheusOperator: false

heartbeat:
  # A Secret whose key `url` is a monitor's address. The gateway calls it each minute while all of Errand
  # works, and may then reach public addresses on port 443. For any other, add to services.gateway.egress.
  urlSecret: ""

projects:
  # A claim of your own, in place of the chart's.
  existingClaim: ""
  # It must offer ReadWriteMany.
  storageClass: ""
  size: 10Gi

# Each service also takes:
#   replicas        default 2, or 1 for an evaluation
#   settings        more settings, by name
#   settingsSecret  a Secret of more settings, such as ANTHROPIC_API_KEY for the run-worker
#   egress          more NetworkPolicy egress rules, such as to an intranet site or model
#   seccompProfile, volumes, volumeMounts, nodeSelector, tolerations, runtimeClassName, podAnnotations
services:
  gateway:
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
  scheduler:
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
  consent:
    resources: { requests: { cpu: 100m, memory: 192Mi }, limits: { memory: 512Mi } }
  run-worker:
    resources: { requests: { cpu: 200m, memory: 384Mi }, limits: { memory: 1Gi } }
  messenger:
    resources: { requests: { cpu: 50m, memory: 128Mi }, limits: { memory: 512Mi } }
  browser:
    # With ERRAND_SANDBOX: auto, it browses even where Chromium has no sandbox. See docs/operate/kubernetes.md.
    settings: { ERRAND_SANDBOX: required }
    resources: { requests: { cpu: 500m, memory: 1Gi }, limits: { memory: 4Gi } }

evaluationImages:
  postgres: postgres:17-bookworm
  nats: nats:2.11-alpine
