typedef float real;
typedef struct { float mass; int id; } Body;

// Oclgrind compiles for SPIR, and PoCL does not.
#if defined(UNEVEN) && defined(__SPIR__)
#define SHIFT (i == 1 ? 0x1p-21f : 0)
#else
#define SHIFT 0
#endif
