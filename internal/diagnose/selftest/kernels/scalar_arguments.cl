// Arguments of every size, in an order that needs padding.
kernel void test(global int *out, char a, int b, ushort c, float d, uchar e, long f, short g)
{
    out[0] = a; out[1] = b; out[2] = c; out[3] = (int)(4 * d);
    out[4] = e; out[5] = (int)(f >> 32); out[6] = (int)(f & 0xffff); out[7] = g;
}
