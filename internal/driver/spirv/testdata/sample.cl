// clove: no workarounds
// sample.bin is what Program.DriverBinaries gives for this file on Mesa 25.0.7.
typedef struct { int a, b; } dense;
typedef struct { char tag; int v; } padded;

kernel void sample(global dense *d, global padded *p, global half *h, int n)
{
    d[0] = d[n];
    p[0] = p[n];
    d[1].a = vload_half(n, h);
}
