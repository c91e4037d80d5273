{{- if .Values.serviceMonitor.enabled }}
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: {{ include "gpugraph.name" . }}
  labels:
    {{- include "gpugraph.labels" . | nindent 4 }}
    {{- with .Values.serviceMonitor.labels }}{{ toYaml . | nindent 4 }}{{ end }}
spec:
  # The alert rules look for the job `gpugraph`.
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels: {{- include "gpugraph.selector" . | nindent 6 }}
  endpoints:
    - port: https
      scheme: https
      interval: {{ .Values.serviceMonitor.interval }}
      authorization:
        credentials: {name: {{ include "gpugraph.identitiesSecret" . }}, key: reader.token}
      tlsConfig:
        serverName: {{ include "gpugraph.host" . }}
        ca:
          secret: {name: {{ include "gpugraph.tlsSecret" . }}, key: ca.crt}
      relabelings:
        - {sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: instance}
{{- end }}
