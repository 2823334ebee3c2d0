// Asynchronous copies into local memory and out of it. table[j] is j.
kernel void test(global int *out, global const int *table)
{
    local int tile[256];
    size_t n = get_local_size(0), first = get_group_id(0) * n;
    event_t copied = async_work_group_strided_copy(tile, table + 2 * first, n, 2, 0);
    wait_group_events(1, &copied);
    tile[get_local_id(0)] += 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + first, tile, n, 0);
    wait_group_events(1, &copied);
}
