// A group reverses its values through local memory, and then rotates them through global.
kernel void test(global int *out)
{
    local int tile[256];
    int i = get_local_id(0), n = get_local_size(0);
    out += get_group_id(0) * n;
    tile[i] = get_global_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[i] = tile[n - 1 - i];
    barrier(CLK_GLOBAL_MEM_FENCE);
    int next = out[(i + 1) % n];
    barrier(CLK_GLOBAL_MEM_FENCE);
    out[i] = next;
}
