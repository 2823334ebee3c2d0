// Checks the accesses that the host cannot prove to be in range. One that fails notes itself in
// clove_failure, unless another has, and returns from its function before it touches memory.
//
// CLOVE_BOUNDS_PARAMS are clove_failure, clove_length, clove_here, which is i, and each array's start
// and size. The users' functions that have checks take them too.

CLOVE_INLINE void clove_fail(global long* clove_failure, long clove_what, long clove_from, long clove_k, long clove_size, long clove_count) {
    if (atomic_xchg((global int*)clove_failure, 1) != 0) return;
    clove_failure[1] = clove_what;
    clove_failure[2] = clove_from;
    clove_failure[3] = clove_k;
    clove_failure[4] = clove_size;
    clove_failure[5] = clove_count;
}

// The zero of any type: C has no one initializer for scalars, vectors and structs.
#define CLOVE_ZERO(...) ((union { char clove_bytes[sizeof(__VA_ARGS__)]; __VA_ARGS__ clove_zero; }){{0}}).clove_zero

#define CLOVE_FROM(n) (long)((ulong)clove_p - (ulong)(clove_arg##n + clove_arg##n##_offset))

// Tries the array of parameter n. A pointer that may come from several belongs to those in which it lies.
#define CLOVE_TRY(n) {                                                                                       \
    const long clove_from = CLOVE_FROM(n);                                                                   \
    const ulong clove_first = clove_from + (ulong)clove_k * clove_size;                                      \
    const bool clove_holds = (ulong)clove_from <= clove_arg##n##_bytes;                                      \
    const bool clove_fits = (ulong)clove_k + (1UL << 47) < 1UL << 48 && clove_first < clove_arg##n##_bytes && \
                            clove_first + clove_count * clove_size <= clove_arg##n##_bytes;                  \
    clove_inside = clove_holds ? clove_fits || (clove_held && clove_inside) : clove_inside || (!clove_held && clove_fits); \
    clove_held = clove_held || clove_holds;                                                                  \
    if ((ulong)clove_from <= (ulong)clove_nearest) clove_array = n, clove_nearest = clove_from;              \
}

// Sends a read of array n to the copy from before the run, if there is one, unless it is of the
// element that this index writes.
#define CLOVE_OLD(n, own, element) {                                                                         \
    const ulong clove_first = CLOVE_FROM(n);                                                                 \
    if (clove_old##n && clove_first < clove_arg##n##_bytes && clove_first / (element) != (ulong)(own))       \
        clove_p = (__typeof__(clove_p + 0))(clove_old##n + clove_first);                                     \
}

// Claims a member of an element of array n for this index. A failure has a count of 0.
#define CLOVE_CLAIM(n, element, member, members, give_up) {                                                  \
    const ulong clove_first = CLOVE_FROM(n);                                                                 \
    const uint clove_mine = 2 * (uint)clove_here + 1;                                                        \
    if (clove_claims##n && clove_first < clove_arg##n##_bytes && clove_size >= element) {                    \
        const uint clove_other = atomic_xchg(clove_claims##n + clove_first / element * members + member, clove_mine); \
        if (clove_other != 0 && clove_other != clove_mine) {                                                 \
            clove_fail(clove_failure, n, 0, clove_first / element, 0, 0);                                    \
            give_up;                                                                                         \
        }                                                                                                    \
    }                                                                                                        \
}

// The address of count elements from p[k].
#define CLOVE_CHECKED(tries, sharing, give_up, count, p, k) ({                                               \
    __typeof__((p) + 0) clove_p = (p);                                                                       \
    const long clove_k = (k);                                                                                \
    const ulong clove_size = sizeof(*clove_p), clove_count = count;                                          \
    long clove_array = 0, clove_nearest = -1;                                                                \
    bool clove_inside = false, clove_held = false;                                                           \
    tries                                                                                                    \
    if (!clove_inside) {                                                                                     \
        clove_fail(clove_failure, clove_array, clove_nearest, clove_k, clove_size, clove_count);             \
        give_up;                                                                                             \
    }                                                                                                        \
    clove_p += clove_k;                                                                                      \
    sharing                                                                                                  \
    clove_p;                                                                                                 \
})

// The index k of a C array, in the access with a number.
#define CLOVE_WITHIN(number, give_up, array, k) ({                                                           \
    const long clove_k = (k), clove_count = sizeof(array) / sizeof((array)[0]);                              \
    if ((ulong)clove_k >= (ulong)clove_count) {                                                              \
        clove_fail(clove_failure, -1 - number, 0, clove_k, 0, clove_count);                                  \
        give_up;                                                                                             \
    }                                                                                                        \
    clove_k;                                                                                                 \
})
