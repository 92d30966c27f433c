{{/* A service's environment. */}}
{{- define "errand.env" }}
{{- $ := first . }}{{ $name := last . }}
{{- $wiring := get (include "errand.wiring" $ | fromYaml).services $name }}
{{- $secret := include "errand.name" . }}
{{- $plain := dict
  "ERRAND_LISTEN" "0.0.0.0:7443"
  "ERRAND_TLS_DIR" "/etc/errand/tls"
  "ERRAND_DIRECTORY_FILE" "/etc/errand/directory/directory.yaml"
  "ERRAND_DATABASE_URL" (include "errand.databaseUrl" (list $ (print $wiring.role ":$(DATABASE_PASSWORD)@"))) }}
{{- range $wiring.calls }}
  {{- $_ := set $plain (printf "ERRAND_%s_ADDRESS" (include "errand.shout" .)) (print (include "errand.host" (list $ .)) ":7443") }}
{{- end }}
{{- if $.Values.metrics.scrapers }}{{ $_ := set $plain "ERRAND_METRICS_LISTEN" "0.0.0.0:9464" }}{{ end }}
{{- with include "errand.publicUrl" $ }}{{ $_ := set $plain "ERRAND_PUBLIC_URL" . }}{{ end -}}

{{ include "errand.secretEnv" (list "DATABASE_PASSWORD" $secret "database-password") }}
{{- if $wiring.nats }}
  {{- $_ := set $plain "ERRAND_NATS_URL" (include "errand.natsUrl" (list $ (print $name ":$(NATS_PASSWORD)@"))) }}
{{ include "errand.secretEnv" (list "NATS_PASSWORD" $secret "nats-password") }}
{{- end }}

{{- if eq $name "gateway" }}
  {{- $plain = merge $plain (dict
    "ERRAND_HTTP_LISTEN" "0.0.0.0:7420"
    "ERRAND_GRPC_LISTEN" "0.0.0.0:7421"
    "ERRAND_BOOTSTRAP_OWNER" (print $.Values.bootstrap.tenant "/" $.Values.bootstrap.principal)) }}
{{ include "errand.secretEnv" (list "ERRAND_BOOTSTRAP_TOKEN" (include "errand.name" (list $ "bootstrap")) "token") }}
  {{- with $.Values.heartbeat.urlSecret }}
{{ include "errand.secretEnv" (list "ERRAND_HEARTBEAT_URL" (quote .) "url") }}
  {{- end }}
{{- else if eq $name "run-worker" }}
  {{- $plain = merge $plain (dict
    "ERRAND_PROJECT_ROOT" "/var/lib/errand/projects/{tenant}/{principal}"
    "ERRAND_MODEL_LOOPBACK" "deny") }}
{{ include "errand.secretEnv" (list "ERRAND_WORKER_KEY" $secret "worker-key") }}
{{- else if eq $name "messenger" }}
{{ include "errand.secretEnv" (list "ERRAND_MESSENGER_KEY" $secret "messenger-key") }}
{{- else if eq $name "browser" }}
  {{- $plain = merge $plain (dict
    "ERRAND_REPLICA_ADDRESS" "$(POD_IP):7443"
    "ERRAND_VAULT_KEY_FILE" "/etc/errand/vault/vault-key"
    "ERRAND_CHROMIUM" "/usr/bin/chromium"
    "ERRAND_PDFTOTEXT" "/usr/bin/pdftotext"
    "ERRAND_BUBBLEWRAP" "/usr/bin/bwrap"
    "ERRAND_XVFB" "/usr/bin/Xvfb") }}
- name: POD_IP
  valueFrom: { fieldRef: { fieldPath: status.podIP } }
{{- end }}

{{- range $key, $value := mergeOverwrite $plain ((get $.Values.services $name).settings | default dict) }}
- name: {{ $key }}
  value: {{ kindIs "string" $value | ternary $value (toJson $value) | quote }}
{{- end }}
{{- end }}

{{/* The volumes that a service sees under /etc/errand. Whole folders, so that the kubelet updates them. */}}
{{- define "errand.folders" }}
{{- $ := first . }}{{ $name := last . -}}
tls: { secret: { secretName: {{ include "errand.name" . }}-tls, defaultMode: 0440 } }
directory: { configMap: { name: {{ include "errand.name" (list $ "directory") }} } }
{{- include "errand.authorityFolder" (list $ "postgres") }}
{{- if (get (include "errand.wiring" $ | fromYaml).services $name).nats }}
{{- include "errand.authorityFolder" (list $ "nats") }}
{{- end }}
{{- if eq $name "browser" }}
vault:
  secret:
    secretName: {{ include "errand.name" . }}
    defaultMode: 0440
    items: [{ key: vault-key, path: vault-key }]
{{- end }}
{{- end }}
