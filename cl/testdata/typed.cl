// clang-15 -target spir64 -cl-std=CL1.2 -O1 -Xclang -no-opaque-pointers -emit-llvm -c typed.cl
// llvm-spirv-15 --spirv-max-version=1.0 typed.bc -o typed.spv
typedef long wide;
typedef struct { int n; float4 v; } S;
kernel void k(wide a, S s, global const float p[][3], global uint *u, global float *o) {
  o[0] = a;
  o[1] = s.n * s.v.y;
  o[2] = p[1][2];
  o[3] = u[0];
}
