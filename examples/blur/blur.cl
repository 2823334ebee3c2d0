// One pass of a separable blur. The sampler repeats the edge, so no coordinate needs a test.
kernel void blur(read_only image2d_t src, write_only image2d_t dst, sampler_t edge,
                 constant float *weights, int radius, int2 direction) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    float4 sum = 0;
    for (int i = -radius; i <= radius; i++)
        sum += weights[i + radius] * read_imagef(src, edge, at + i * direction);
    write_imagef(dst, at, sum);
}
