// A linear sampler that is declared in the kernel, read at the centres of the pixels.
kernel void test(global float *out, read_only image1d_t picture)
{
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
    int i = get_global_id(0);
    out[i] = read_imagef(picture, sampler, i + 0.5f).x;
}
