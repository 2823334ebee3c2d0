// The product of two ushorts is an int, and so is the offset.
kernel void test(global int *out, global const int *A, global const ushort *B, global const int *C, ushort count)
{
    size_t i = get_global_id(0);
    global const int *p = C + count * B[i];
    out[i] = p[A[i]];
}
