{{- if not .Values.identities.existingSecret }}
{{- $name := include "gpugraph.identitiesSecret" . }}
apiVersion: v1
kind: Secret
metadata:
  name: {{ $name }}
  labels: {{- include "gpugraph.labels" . | nindent 4 }}
data:
  {{- /* An upgrade keeps the tokens that clients already have. */}}
  {{- with lookup "v1" "Secret" .Release.Namespace $name }}
  {{- toYaml .data | nindent 2 }}
  {{- else }}
  {{- $reader := randAlphaNum 48 }}
  {{- $writer := randAlphaNum 48 }}
  identities: {{ printf "reader read token:%s\nwriter write token:%s\n" $reader $writer | b64enc }}
  reader.token: {{ b64enc $reader }}
  writer.token: {{ b64enc $writer }}
  {{- end }}
{{- end }}
