// One Jacobi step for the steady temperature of a square plate whose rim is held fixed.
// The daemon compiles this file with NVRTC, so the client needs no CUDA.

struct Progress {
  // The largest change of a cell in the current step. As bits, floats above zero sort like
  // integers.
  unsigned change;
  unsigned steps;
};

// Each inner cell becomes the mean of its four neighbours.
extern "C" __global__ void relax(const float* from, float* to, int side, Progress* progress) {
  const int x = blockIdx.x * blockDim.x + threadIdx.x + 1;
  const int y = blockIdx.y * blockDim.y + threadIdx.y + 1;
  float change = 0;
  if (x < side - 1 && y < side - 1) {
    const int at = y * side + x;
    to[at] = 0.25f * (from[at - 1] + from[at + 1] + from[at - side] + from[at + side]);
    change = fabsf(to[at] - from[at]);
  }
  for (int lanes = warpSize / 2; lanes > 0; lanes /= 2) {
    change = fmaxf(change, __shfl_down_sync(~0u, change, lanes));
  }
  if (threadIdx.x == 0) atomicMax(&progress->change, __float_as_uint(change));
}

// Tells the WHILE node whether to go round again.
extern "C" __global__ void decide(Progress* progress, float tolerance, unsigned max_steps,
                                  cudaGraphConditionalHandle moving) {
  const bool again = __uint_as_float(progress->change) > tolerance;
  cudaGraphSetConditional(moving, ++progress->steps < max_steps && again);
}
