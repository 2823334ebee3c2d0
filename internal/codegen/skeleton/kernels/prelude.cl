#if CLOVE_LONG
typedef ulong clove_index;
#else
typedef uint clove_index;
#endif

#ifndef CLOVE_INLINE
#define CLOVE_INLINE static inline __attribute__((always_inline))
#endif
#define CLOVE_KERNEL kernel __attribute__((reqd_work_group_size(CLOVE_GROUP, 1, 1))) void

// Divides an index, whose top bit is clear, by a number that the host has inverted.
CLOVE_INLINE clove_index clove_divide(clove_index i, clove_index multiplier, uint shift) {
    return (mul_hi(i, multiplier) + i) >> shift;
}

