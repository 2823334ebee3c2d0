// Barriers in a function, under a condition and in a loop that differ between groups.
int pass_on(local int *tile, int value)
{
    tile[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = tile[(get_local_id(0) + 1) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void test(global int *out)
{
    local int tile[256];
    int value = get_local_id(0), rounds = get_group_id(0) % 4;
    if (rounds != 2)
        for (int pass = 0; pass < rounds; pass++) value = pass_on(tile, value);
    out[get_global_id(0)] = value;
}
