apiVersion: v2
name: gpugraph
description: A daemon on each GPU node that builds, runs and explains CUDA graphs
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.25.0-0"
