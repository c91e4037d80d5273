# expect: {"buffers": {"y": [0, 1, 2, 3]}, "nodes": 2, "gpu": true}
# `copy` writes all of y, and lists half. `gpugraph run --accesses` finds that.
name: undeclared
buffers:
  - {name: x, type: f32, count: 4}
  - {name: y, type: f32, count: 4}
modules:
  - name: mine
    source: |
      extern "C" __global__ void copy(const float* x, float* y) { y[threadIdx.x] = x[threadIdx.x]; }
nodes:
  - {name: ramp, kernel: {function: iota, args: [x]}}
  - name: copy
    kernel: {module: mine, function: copy, grid: 1, block: 4, args: [x, y], reads: [x], writes: ["y[0:2]"]}
