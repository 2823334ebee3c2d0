// Structs in a buffer, copied whole and passed to a function. The buffer's bytes are 0, 1, 2, ...
typedef struct { uchar a; ushort b; uchar c[3]; uint d; } record;

int digest(record r) { return r.a + 3 * r.b + 5 * r.c[2] + (r.d >> 12); }

kernel void test(global int *out, global const uchar *bytes)
{
    size_t i = get_global_id(0);
    record r = ((global const record *)bytes)[i];
    out[i] = digest(r);
}
