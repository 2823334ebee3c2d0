// A running total in each group, with barriers in a loop and a private value across them.
kernel void test(global int *out)
{
    local int tile[256];
    int i = get_local_id(0), total = get_global_id(0) % 7;
    for (int d = 1; d < (int)get_local_size(0); d *= 2) {
        tile[i] = total;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i >= d) total += tile[i - d];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = total;
}
