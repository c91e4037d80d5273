// A kernel that nvcc compiles ahead of time, for the test of binary modules.
extern "C" __global__ void store(int* out, int value) { *out = value; }
