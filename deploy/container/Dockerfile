# From the repository's root: docker build -f deploy/container/Dockerfile -t gpugraph:0.1.0 .
# NVRTC's code needs a driver for its own CUDA. For older drivers, take 12.9.1 and 12-9.
ARG CUDA_IMAGE_VERSION=13.0.1

FROM nvidia/cuda:${CUDA_IMAGE_VERSION}-devel-ubuntu24.04 AS build
WORKDIR /source
COPY . .
RUN ./dev package deb

FROM nvidia/cuda:${CUDA_IMAGE_VERSION}-base-ubuntu24.04
ARG CUDA_PACKAGE_VERSION=13-0
# NVRTC and the headers that kernels include, and CUPTI for profiles. The driver is the host's.
RUN --mount=from=build,source=/source/build/packages,target=/packages \
    apt-get update && \
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends \
      /packages/gpugraph_*.deb "cuda-nvrtc-${CUDA_PACKAGE_VERSION}" "cuda-crt-${CUDA_PACKAGE_VERSION}" \
      "cuda-cudart-dev-${CUDA_PACKAGE_VERSION}" "cuda-cupti-${CUDA_PACKAGE_VERSION}" && \
    rm -rf /var/lib/apt/lists/* && \
    install -d -o 65532 -g 65532 -m 0700 /var/lib/gpugraph
ENV CUDA_CACHE_PATH=/tmp/cuda-cache NVIDIA_DRIVER_CAPABILITIES=compute,utility
USER 65532:65532
EXPOSE 7411 7412
ENTRYPOINT ["gpugraphd"]
