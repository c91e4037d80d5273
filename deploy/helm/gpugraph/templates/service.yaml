# Headless: its name lists every daemon, which is what dns:NAME:PORT asks for.
apiVersion: v1
kind: Service
metadata:
  name: {{ include "gpugraph.name" . }}
  labels: {{- include "gpugraph.labels" . | nindent 4 }}
spec:
  clusterIP: None
  # A fleet's query should name a daemon that is unwell, not leave it out.
  publishNotReadyAddresses: true
  selector: {{- include "gpugraph.selector" . | nindent 4 }}
  ports:
    - {name: grpc, port: {{ .Values.ports.grpc }}}
    - {name: https, port: {{ .Values.ports.http }}}
