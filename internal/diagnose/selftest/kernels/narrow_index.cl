// Each index is negative, wraps round, or outgrows its type. table[j] is j.
kernel void test(global int *out, global const int *table, char back, uchar forward, short stride, uint minus_one)
{
    uint i = get_global_id(0);
    global const int *middle = table + 65536;
    out += 8 * i;
    out[0] = middle[(char)(i & 127) + back];
    out[1] = middle[(uchar)(i + forward)];
    out[2] = middle[(uchar)i + forward];
    out[3] = middle[(short)(i & 255) * stride];
    out[4] = middle[(ushort)(i * 1021)];
    out[5] = middle[i + 1 + minus_one];
    out[6] = middle[as_char((uchar)i)];
    int sum = 0;
    for (uchar j = forward; j != (uchar)(i & 15); j++) sum += middle[j];
    out[7] = sum;
}
