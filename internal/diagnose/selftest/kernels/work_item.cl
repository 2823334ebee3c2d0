// Every work-item spells out its place in three dimensions, a decimal digit at a time.
kernel void test(global int *out)
{
    size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0) + get_global_id(0);
    for (uint d = 0; d < get_work_dim(); d++)
        out[3 * i + d] = 1000 * get_num_groups(d) + 100 * get_group_id(d) + 10 * get_local_size(d) + get_local_id(d);
}
