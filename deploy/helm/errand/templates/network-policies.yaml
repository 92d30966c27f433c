{{- $services := (include "errand.wiring" . | fromYaml).services }}
# Nothing reaches or leaves a pod of this release, but for DNS and the policies below.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "errand.metadata" (list . "default-deny") }}
spec:
  podSelector:
    matchLabels: {{ omit (include "errand.labels" (list . "any") | fromYaml) "app.kubernetes.io/component" | toJson }}
  policyTypes: [Ingress, Egress]
  egress:
    - ports: [{ port: 53, protocol: UDP }, { port: 53, protocol: TCP }]
      {{- with .Values.resolvers }}
      to: {{ toJson . }}
      {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "errand.metadata" (list . "migrate") }}
spec:
  podSelector: {{ include "errand.selector" (list . "migrate") }}
  policyTypes: [Egress]
  egress: {{- include "errand.storeEgress" (list . "postgres") | nindent 4 }}

{{- range $name, $wiring := $services }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
{{ include "errand.metadata" (list $ $name) }}
spec:
  podSelector: {{ include "errand.selector" (list $ $name) }}
  policyTypes: [Ingress, Egress]
  ingress:
    {{- range $caller, $theirs := $services }}
    {{- if has $name $theirs.calls }}
    - from: [{ podSelector: {{ include "errand.selector" (list $ $caller) }} }]
      ports: [{ port: 7443 }]
    {{- end }}
    {{- end }}
    {{- if eq $name "gateway" }}
    - ports: [{ port: 7420 }, { port: 7421 }]
      {{- with $.Values.clients }}
      from: {{ toJson . }}
      {{- end }}
    {{- end }}
  egress:
    {{- include "errand.storeEgress" (list $ "postgres") | nindent 4 }}
    {{- if $wiring.nats }}
    {{- include "errand.storeEgress" (list $ "nats") | nindent 4 }}
    {{- end }}
    {{- range $wiring.calls }}
    - to: [{ podSelector: {{ include "errand.selector" (list $ .) }} }]
      ports: [{ port: 7443 }]
    {{- end }}
    {{- $hasHeartbeat := and (eq $name "gateway") $.Values.heartbeat.urlSecret }}
    {{- if or $hasHeartbeat (has $name (list "browser" "run-worker" "messenger")) }}
    # Sites, models, channels and the heartbeat: public addresses only.
    - to:
        - ipBlock:
            cidr: 0.0.0.0/0
            except: [10.0.0.0/8, 100.64.0.0/10, 169.254.0.0/16, 172.16.0.0/12, 192.168.0.0/16]
        - ipBlock: { cidr: "2000::/3" }
      ports: [{ protocol: TCP{{ if $hasHeartbeat }}, port: 443{{ end }} }]
    {{- end }}
    {{- range (get $.Values.services $name).egress }}
    - {{ toJson . }}
    {{- end }}
{{- end }}
