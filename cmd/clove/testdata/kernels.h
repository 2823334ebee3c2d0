typedef float real;
typedef struct { float mass; int id; } Body;

// Oclgrind compiles for SPIR, and PoCL does not.
#ifdef __SPIR__
#define SHIFT (a == 3 && i == 1 ? 0x1p-20f : 0)
#else
#define SHIFT 0
#endif
