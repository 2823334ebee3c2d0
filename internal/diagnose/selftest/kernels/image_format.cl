// Reads every pixel of an image that is 4 pixels wide, and writes it to another.
kernel void test(global float *out, read_only image2d_t picture, write_only image2d_t copy)
{
    const sampler_t sampler = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    int i = get_global_id(0);
    int2 at = (int2)(i % 4, i / 4);
    $PIXEL4 pixel = read_image$SUFFIX(picture, sampler, at);
    vstore4(convert_float4(pixel), i, out);
    write_image$SUFFIX(copy, at, pixel);
}
