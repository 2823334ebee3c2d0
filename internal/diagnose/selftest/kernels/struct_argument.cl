// A padded struct and a float3, which takes 16 bytes, between narrow arguments.
// The arguments are a = 1, s = {2, {3, -4, 5}, 6, {7, 8}}, v = (9, 10, 11) and b = 12.
typedef struct { short x; uchar y; } inner;
typedef struct { char tag; short list[3]; float weight; inner nested; } outer;

kernel void test(global int *out, char a, outer s, float3 v, char b)
{
    out[0] = a; out[1] = s.tag;
    for (int i = 0; i < 3; i++) out[2 + i] = s.list[i];
    out[5] = (int)s.weight; out[6] = s.nested.x; out[7] = s.nested.y;
    vstore3(convert_int3(v), 0, out + 8);
    out[11] = b; out[12] = sizeof(outer); out[13] = sizeof(float3);
}
