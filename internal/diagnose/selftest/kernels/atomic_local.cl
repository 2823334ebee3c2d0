// The work-items of a group update the same few words of local memory.
kernel void test(global int *out)
{
    local int cells[4];
    int i = get_local_id(0);
    if (i == 0) { cells[0] = 0; cells[1] = 0; cells[2] = -1; cells[3] = 0; }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(cells, i);
    atomic_min(cells + 1, -i);
    atomic_and(cells + 2, ~(1 << i % 30));
    atomic_add(cells + 3, 2);
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = cells[i % 4];
}
