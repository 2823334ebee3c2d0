// All work-items update the same few words, which start as zero.
kernel void test(global int *out)
{
    int i = get_global_id(0);
    atomic_add(out, i);
    atomic_sub(out + 1, 3);
    atomic_inc(out + 2);
    atomic_dec(out + 3);
    atomic_min(out + 4, 100 - i);
    atomic_max(out + 5, i - 100);
    atomic_max((global uint *)out + 6, (uint)(i - 100));
    atomic_or(out + 7, 1 << i % 30);
    atomic_xor(out + 8, i * i);
    // Whatever their order, the values that come out and the one left add up to those put in.
    atomic_add(out + 9, atomic_xchg(out + 10, 1));
    // Only one work-item can find the zero.
    if (atomic_cmpxchg(out + 11, 0, 7) == 0) atomic_inc(out + 12);
}
