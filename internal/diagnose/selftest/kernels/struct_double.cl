// Structs that a double aligns. The arguments are p = {{1, -2, 3}, 4} and q = {5, {6, 7}}.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
typedef struct { short a[3]; double b; } padded;
typedef struct { double a; double z[2]; } packed;

kernel void test(global int *out, padded p, packed q)
{
    for (int i = 0; i < 3; i++) out[i] = p.a[i];
    out[3] = (int)p.b; out[4] = (int)q.a; out[5] = (int)q.z[0]; out[6] = (int)q.z[1];
    out[7] = sizeof(padded); out[8] = sizeof(packed);
}
