apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "gpugraph.name" . }}
  labels: {{- include "gpugraph.labels" . | nindent 4 }}
data:
  gpugraphd.yaml: |
    {{- include "gpugraph.settings" . | nindent 4 }}
