// Sums that carry from the low half of a long into the high half.
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void test(global long *out)
{
    atom_add(out, 0xffffffffL);
    atom_sub(out + 1, (long)get_global_id(0) << 30);
    if (atom_cmpxchg(out + 2, 0L, 1L << 40) == 0) atom_inc(out + 3);
}
