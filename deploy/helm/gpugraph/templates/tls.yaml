{{- if not .Values.tls.existingSecret }}
{{- $name := include "gpugraph.tlsSecret" . }}
apiVersion: v1
kind: Secret
type: kubernetes.io/tls
metadata:
  name: {{ $name }}
  labels: {{- include "gpugraph.labels" . | nindent 4 }}
data:
  {{- /* An upgrade keeps what clients already trust. */}}
  {{- with lookup "v1" "Secret" .Release.Namespace $name }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  {{- $service := include "gpugraph.name" . }}
  {{- $host := include "gpugraph.host" . }}
  {{- $names := list $service (trimSuffix ".svc" $host) $host (print $host "." .Values.clusterDomain) "localhost" }}
  {{- $ca := genCA "gpugraph authority" 3650 }}
  {{- $certificate := genSignedCert $service nil $names 3650 $ca }}
  ca.crt: {{ b64enc $ca.Cert }}
  tls.crt: {{ b64enc $certificate.Cert }}
  tls.key: {{ b64enc $certificate.Key }}
  {{- end }}
{{- end }}
