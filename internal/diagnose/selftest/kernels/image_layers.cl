// Reads every pixel of four planes of 4 x 2 pixels, last plane first.
kernel void test(global float *out, read_only $IMAGE picture)
{
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int i = get_global_id(0);
    out[i] = read_imagef(picture, sampler, (int4)(i % 4, i / 4 % 2, 3 - i / 8, 0)).x;
}
