{{- define "gpugraph.name" -}}
{{- ternary .Release.Name (print .Release.Name "-gpugraph") (contains "gpugraph" .Release.Name) | trunc 63 | trimSuffix "-" -}}
{{- end }}

{{- define "gpugraph.host" -}}
{{ include "gpugraph.name" . }}.{{ .Release.Namespace }}.svc
{{- end }}

{{- define "gpugraph.tlsSecret" -}}
{{ .Values.tls.existingSecret | default (print (include "gpugraph.name" .) "-tls") }}
{{- end }}

{{- define "gpugraph.identitiesSecret" -}}
{{ .Values.identities.existingSecret | default (print (include "gpugraph.name" .) "-identities") }}
{{- end }}

{{- define "gpugraph.selector" -}}
app.kubernetes.io/name: gpugraph
app.kubernetes.io/instance: {{ .Release.Name | quote }}
{{- end }}

{{- define "gpugraph.labels" -}}
{{ include "gpugraph.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end }}

{{- define "gpugraph.defaultSettings" -}}
listen: "0.0.0.0:{{ .Values.ports.grpc }}"
http: "0.0.0.0:{{ .Values.ports.http }}"
state-dir: /var/lib/gpugraph/state
drain-timeout: {{ int .Values.drainSeconds }}s
tls-cert: /etc/gpugraph/tls.crt
tls-key: /etc/gpugraph/tls.key
identities: /etc/gpugraph/identities
peers: "dns:{{ include "gpugraph.host" . }}:{{ .Values.ports.grpc }}"
peer-tls-ca: /etc/gpugraph/ca.crt
peer-token-file: /etc/gpugraph/reader.token
{{- end }}

{{- define "gpugraph.settings" -}}
{{ mergeOverwrite (include "gpugraph.defaultSettings" . | fromYaml) .Values.settings | toYaml }}
{{- end }}
