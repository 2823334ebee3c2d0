// The launch has count = 0 and a null pointer for nothing, which is therefore never read.
kernel void test(global int *out, uint count, global int *nothing)
{
    out[0] = 1;
    if (count) out[1] = nothing[0];
}
