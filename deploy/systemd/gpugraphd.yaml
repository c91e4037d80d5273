# The settings of gpugraphd.service. Each key is a flag of `gpugraphd --help`.
#
# As it stands, root may write through the socket, and every user of this host may read on loopback.
listen:
  - unix:/run/gpugraph/socket
  - 127.0.0.1:7411
http: 127.0.0.1:7412
state-dir: /var/lib/gpugraph

# To let others write, list them in this file. To serve other hosts, add a certificate too, and
# listen on 0.0.0.0. Give the files to root:gpugraph, with mode 0640.
#identities: /etc/gpugraph/identities
#tls-cert: /etc/gpugraph/tls.crt
#tls-key: /etc/gpugraph/tls.key
