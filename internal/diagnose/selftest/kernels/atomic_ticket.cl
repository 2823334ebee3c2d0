// Every work-item draws a different ticket from out[0], and marks it.
kernel void test(global int *out)
{
    uint ticket = atomic_inc(out);
    if (ticket < get_global_size(0)) atomic_inc(out + 1 + ticket);
}
