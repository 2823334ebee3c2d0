// A kernel with an argument of each kind, whose results are exact on any device.
#include "everything.h"

kernel void everything(global int *low, global const int *high, global const int *same, global Body *bodies,
                       Body add, int4 lanes, global const float *none, local int *shared,
                       read_only image2d_t src, sampler_t sampler, write_only image2d_t dst) {
  int i = get_global_id(0) - get_global_offset(0);
  shared[get_local_id(0)] = i;
  barrier(CLK_LOCAL_MEM_FENCE);
  // Only if the three pointers overlap does a work-item read back what it wrote.
  low[HIGH + i] = SCALE * i;
  low[i] = high[i] + same[HIGH + i] + shared[1 - get_local_id(0)] + lanes.w + (none ? 1000 : BIAS);
  bodies[i].mass += add.mass;
  bodies[i].id += add.id;
  write_imageui(dst, (int2)(i, 0), read_imageui(src, sampler, (int2)(i + 1, 0)));
}
