// A float is rounded to half in private memory, and read back at once.
kernel void test(global float *out, float x)
{
    ushort bits;
    vstore_half_rte(x, 0, (half *)&bits);
    out[0] = vload_half(0, (half *)&bits);
}
