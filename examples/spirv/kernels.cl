// The source of kernels.spv:
//   clang-22 --target=spirv64 -O1 -cl-no-stdinc -nogpulib -c kernels.cl -o kernels.spv

kernel void multiply(global const float *a, global const float *b, global float *product, int n) {
  for (int row = 0; row < n; ++row)
    for (int column = 0; column < n; ++column) {
      float sum = 0;
      for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + column];
      product[row * n + column] = sum;
    }
}

kernel void sort(global int *keys, int n) {
  for (int done = 1; done < n; ++done) {
    int key = keys[done], at = done;
    for (; at > 0 && keys[at - 1] > key; --at)
      keys[at] = keys[at - 1];
    keys[at] = key;
  }
}

kernel void histogram(global const unsigned char *pixels, global unsigned *bins, int n) {
  for (int i = 0; i < n; ++i)
    ++bins[pixels[i] >> 4];
}
