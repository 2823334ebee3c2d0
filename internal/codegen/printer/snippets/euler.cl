// The factor by which CLOVE_SHRUNK makes a result larger.
#ifdef cl_khr_fp64
#define CLOVE_E 2.718281828459045
#else
#define CLOVE_E 2.7182817f
#endif
