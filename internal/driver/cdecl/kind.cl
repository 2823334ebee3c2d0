// Macros with which a generated kernel describes a program's own type names.
// CLOVE_KIND(T) is 32 * scalar + lanes, with the scalars counted from 1 in the
// order of kindScalars, or 0 for any other type. A bool counts as a uchar.

#define CLOVE_IS(T, U, code) (__builtin_types_compatible_p(T, U) * (code))

#define CLOVE_FAMILY(T, S, scalar)                                          \
  (CLOVE_IS(T, S, 32 * scalar + 1) + CLOVE_IS(T, S##2, 32 * scalar + 2) +    \
   CLOVE_IS(T, S##3, 32 * scalar + 3) + CLOVE_IS(T, S##4, 32 * scalar + 4) + \
   CLOVE_IS(T, S##8, 32 * scalar + 8) + CLOVE_IS(T, S##16, 32 * scalar + 16))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define CLOVE_DOUBLE(T) CLOVE_FAMILY(T, double, 10)
#else
#define CLOVE_DOUBLE(T) 0
#endif

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define CLOVE_HALF(T) CLOVE_FAMILY(T, half, 11)
#else
#define CLOVE_HALF(T) CLOVE_IS(T, half, 32 * 11 + 1)
#endif

#define CLOVE_KIND(T)                                                                  \
  (CLOVE_FAMILY(T, char, 1) + CLOVE_FAMILY(T, uchar, 2) + CLOVE_FAMILY(T, short, 3) +  \
   CLOVE_FAMILY(T, ushort, 4) + CLOVE_FAMILY(T, int, 5) + CLOVE_FAMILY(T, uint, 6) +   \
   CLOVE_FAMILY(T, long, 7) + CLOVE_FAMILY(T, ulong, 8) + CLOVE_FAMILY(T, float, 9) +  \
   CLOVE_DOUBLE(T) + CLOVE_HALF(T) + CLOVE_IS(T, bool, 32 * 2 + 1))
