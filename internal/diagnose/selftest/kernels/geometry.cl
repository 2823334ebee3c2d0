// The geometric functions. table[j] is j.
kernel void test(global float *out, global const float *table)
{
    float4 p = vload4(0, table + 1), q = vload4(0, table + 5).wxzy;
    out[0] = dot(p, q);
    out[1] = dot(p.xyz, q.xyz);
    out[2] = length(p.zw);
    out[3] = distance(p, q);
    vstore3(cross(p.xyz, q.xyz), 0, out + 4);
    vstore2(normalize(p.zw), 0, out + 7);
    vstore2(mix(p.xy, q.xy, 0.25f), 0, out + 9);
}
