// Picking lanes. table[j] is j, so v starts at an address that no vector is aligned to.
kernel void test(global int *out, global const int *table)
{
    int8 v = vload8(0, table + 1);
    uint4 picks = as_uint4(vload4(0, table + 13));
    int4 mask = v.lo > 2;
    vstore4(v.s7250, 0, out);
    vstore4((int4)(v.hi.even, v.lo.odd), 1, out);
    vstore4(shuffle(v, picks), 2, out);
    vstore4(shuffle2(v, -v, picks), 3, out);
    vstore4(select(v.lo, v.hi, mask), 4, out);
    v.s61 = (int2)(any(mask), all(mask));
    vstore8(v, 0, out + 20);
}
