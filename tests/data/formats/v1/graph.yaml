# A graph file of version 1, with every kind of node. graph.spec.json is what it means.
version: 1
name: sample
edges: inferred
buffers:
  - {name: x, type: f32, count: 8, data: [1, 2.5, -3]}
  - {name: y, type: f32, count: 8}
  - {name: spare, type: f32, count: 8}
  - {name: bytes, type: u8, shape: [8, 2], memory: host}
  - {name: image, type: f32, shape: [4, 2], memory: array}
  - {name: tmp, type: i64, count: 4, memory: graph}
variables:
  - {name: rate, value: 0.5}
  - {name: limit, value: 4, type: f32}
conditions:
  - {name: go, default: 1}
  - {name: small}
  - {name: which}
bindings: {y: spare}
nodes:
  - {name: get, alloc: {buffer: tmp}}
  - {name: ramp, kernel: {function: iota, args: [tmp], grid: 1, block: [32, 1, 1]}}
  - {name: release, free: tmp}
  - {name: stripes, memset: {buffer: bytes, value: 0x0102, element_size: 2, width: 2, height: 2, pitch: 8}}
  - name: upload
    memcpy:
      from: {buffer: x, pitch: 16, height: 2, position: [4, 0, 0]}
      to: image
      extent: [8, 2, 1]
  - {name: skipped, memcpy: {from: "x[0:4]", to: "y[4:]"}, enabled: false}
  - name: nested
    child: {nodes: [{name: combine, kernel: {function: axpy, args: [rate, x, y]}}]}
  - name: loop
    while:
      condition: go
      body:
        - {name: step, kernel: {function: increment, args: [x]}}
        - {name: test, kernel: {function: set_if_less, args: ["x[0]", limit, go]}}
  - {name: compare, kernel: {function: set_if_greater, args: [x, 9, small]}}
  - name: branch
    if:
      condition: small
      then: [{name: high, empty: {}}]
      else: [{name: low, kernel: {function: scale, args: [{f32: 2}, x]}}]
  - {name: choose, kernel: {function: set_condition, args: [y, which]}}
  - name: pick
    switch: {condition: which, cases: [[{name: zero, memset: {buffer: y}}], []]}
  - {name: signal, record: {event: done}, after: [pick]}
  - {name: await, wait: done}
  - {name: mark, host: {}, after: await}
  - name: producer
    kernel:
      module: source
      function: twice<float>
      args: [x, y]
      grid: [2, 1]
      block: 4
      shared_memory: 64
      priority: -1
      cluster: 2
      cluster_policy: spread
      reads: [x]
      writes: ["y[:8]"]
  - name: consumer
    after: [{node: producer, port: programmatic, type: programmatic}]
    kernel: {module: assembly, function: idle, args: [{raw: "0400 0000"}], block: 1, cooperative: true}
modules:
  - name: source
    source: |
      template <typename T>
      __global__ void twice(const T* x, T* y) { y[threadIdx.x] = FACTOR * x[threadIdx.x]; }
    options: [-DFACTOR=2]
    templates: [twice<double>]
  - name: assembly
    ptx: |
      .version 8.0
      .target sm_75
      .address_size 64
      .visible .entry idle(.param .align 4 .b8 settings[4]) { ret; }
