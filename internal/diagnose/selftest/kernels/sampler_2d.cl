// Reads on a grid of half pixels that reaches six pixels past each edge of a 4 x 4 image.
kernel void test(global float *out, read_only image2d_t picture, sampler_t sampler, float unit)
{
    int i = get_global_id(0);
    float2 at = (float2)(i % 32, i / 32) * 0.5f - 5.75f;
    out[i] = read_imagef(picture, sampler, at * unit).x;
}
