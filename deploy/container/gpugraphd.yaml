listen: 0.0.0.0:7411
http: 0.0.0.0:7412
state-dir: /var/lib/gpugraph
tls-cert: /run/secrets/tls.crt
tls-key: /run/secrets/tls.key
identities: /run/secrets/identities
