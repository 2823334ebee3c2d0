#include "kernels.h"

kernel void axpy(real a, global const real *x, global real *y) {
  size_t i = get_global_id(0);
  y[i] += a * x[i] + SHIFT;
  if (i == 0) printf("a is %d\n", (int)a);
}

kernel void kinds(Body one, float3 push, ulong big, global Body *bodies, global float3 *out, local int *shared,
                  global int *none, constant uchar4 *colours) {
  shared[1] = one.id;
  bodies[1] = one;
  out[0] = push + (float3)(one.mass + bodies[0].mass, shared[1], big == ULONG_MAX && !none);
  out[1] = convert_float4(colours[0]).yzw;
}

kernel void shift(read_only image2d_t src, sampler_t sampler, write_only image2d_t dst) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(dst, at, read_imagef(src, sampler, (float2)((at.x + 1.5f) / get_image_width(src), 0.5f)));
}
