// The kernels of kernels.go, as one would write them in OpenCL C. Go rounds every product.
#pragma OPENCL FP_CONTRACT OFF

__kernel void escape(__global const float* restrict res, __global const float* restrict ims, int limit, __global int* restrict steps) {
    const int column = get_global_id(0), row = get_global_id(1);
    const float re = res[column], im = ims[row];
    float x = 0, y = 0;
    int n = 0;
    for (; n < limit && x * x + y * y <= 4; n++) {
        const float next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    steps[row * get_global_size(0) + column] = n;
}

__kernel void accelerate(__global const float4* restrict bodies, int count, __global float* restrict pulls) {
    const int i = get_global_id(0);
    const float4 here = bodies[i];
    float3 pull = 0;
    for (int j = 0; j < count; j++) {
        const float4 other = bodies[j];
        const float3 d = other.xyz - here.xyz;
        const float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + 0.01f);
        pull += d * (other.w * inverse * inverse * inverse);
    }
    vstore3(pull, i, pulls);
}
