// A key is an unsigned number of CLOVE_KEY_BITS bits, read in digits of one byte.

#define CLOVE_BINS 256
// How many counts a work-item reads at once, where few groups run and latency is all.
#define CLOVE_AHEAD (CLOVE_NVIDIA ? 16 : CLOVE_GROUP == 1 ? 1 : 8)
#define CLOVE_DIGITS ((CLOVE_KEY_BITS + 7) / 8)
#define CLOVE_KEY(item) clove_key(CLOVE_ARGS, item)

#if CLOVE_KEY_BITS <= 32
typedef uint clove_bits;
#elif CLOVE_KEY_BITS <= 64
typedef ulong clove_bits;
#else
typedef ulong2 clove_bits;
#endif

#define CLOVE_LAST_KEY (~(clove_bits)(0))

#if CLOVE_KEY_BITS <= 64

CLOVE_INLINE uint clove_digit(clove_bits key, uint digit) { return (uint)(key >> 8 * digit) & 255; }

CLOVE_INLINE bool clove_key_equal(clove_bits a, clove_bits b) { return a == b; }

CLOVE_INLINE bool clove_key_less(clove_bits a, clove_bits b) { return a < b; }

#else

CLOVE_INLINE uint clove_digit(clove_bits key, uint digit) {
    return (uint)((digit < 8 ? key.lo : key.hi) >> 8 * (digit & 7)) & 255;
}

CLOVE_INLINE bool clove_key_equal(clove_bits a, clove_bits b) { return a.hi == b.hi && a.lo == b.lo; }

CLOVE_INLINE bool clove_key_less(clove_bits a, clove_bits b) { return a.hi == b.hi ? a.lo < b.lo : a.hi < b.hi; }

#endif

// The stable order: by key, then by place.
CLOVE_INLINE bool clove_precedes(clove_bits a, uint a_place, clove_bits b, uint b_place) {
#if CLOVE_KEY_BITS <= 32
    return upsample(a, a_place) < upsample(b, b_place);
#else
    return clove_key_equal(a, b) ? a_place < b_place : clove_key_less(a, b);
#endif
}

// An unrolled loop calls a heavy load rather than copying it.
#if CLOVE_HEAVY
#define CLOVE_LOADER static __attribute__((noinline))
#else
#define CLOVE_LOADER CLOVE_INLINE
#endif

CLOVE_LOADER clove_item clove_fetch(CLOVE_PARAMS, clove_index row, clove_index column) { return clove_load(CLOVE_ARGS, row, column); }
#define CLOVE_FETCH(column) clove_fetch(CLOVE_ARGS, row, column)

// A group of one work-item needs no atomics, which are slow on a CPU.
CLOVE_INLINE void clove_tally(local uint* count) {
#if CLOVE_GROUP == 1
    ++*count;
#else
    atomic_inc(count);
#endif
}

// Visits 0 to count-1, a constant, shared among the group.
#if !CLOVE_NVIDIA
#define CLOVE_SHARE(i, count) _Pragma("unroll 1") for (uint i = get_local_id(0); i < (count); i += CLOVE_GROUP)
#else
#define CLOVE_SHARE(i, count)                                                                                         \
    _Pragma("unroll") for (uint done = 0, i = get_local_id(0); done < (count); done += CLOVE_GROUP, i += CLOVE_GROUP) \
        if ((count) % CLOVE_GROUP == 0 || i < (count))
#endif

// Runs VISIT(LOAD(column)) from first to end, shared among the group, with several
// loads in flight.
#define CLOVE_VISIT(first, end, LOAD, VISIT) {                                                   \
    clove_index column = (first) + get_local_id(0);                                              \
    for (; CLOVE_GROUP > 1 && column + 7 * CLOVE_GROUP < (end); column += 8 * CLOVE_GROUP) {     \
        clove_item batch[8];                                                                     \
        _Pragma("unroll") for (int k = 0; k < 8; k++) batch[k] = LOAD(column + k * CLOVE_GROUP); \
        _Pragma("unroll") for (int k = 0; k < 8; k++) VISIT(batch[k]);                           \
    }                                                                                            \
    _Pragma("unroll 1") for (; column < (end); column += CLOVE_GROUP) VISIT(LOAD(column));       \
}

// Declares counts for clove_sum_bins, which are followed by its working space.
#define CLOVE_LOCAL_BINS(name) local clove_index name[CLOVE_BINS + 16] __attribute__((aligned(16)))

// Replaces each of the CLOVE_BINS counts with the sum of those before it. It starts and
// ends with a barrier.
CLOVE_INLINE void clove_sum_bins(local clove_index* bins) {
    barrier(CLK_LOCAL_MEM_FENCE);
#if CLOVE_WHOLE_WARPS && !CLOVE_LONG
    enum { each = CLOVE_BINS / CLOVE_WARP };
    const uint lane = get_local_id(0);
    if (lane < CLOVE_WARP) {
        uint counts[each], own = 0;
#pragma unroll
        for (int k = 0; k < each; k++) own += counts[k] = bins[each * lane + k];
        uint sum = clove_warp_sum(own, lane);
#pragma unroll
        for (int k = each - 1; k >= 0; k--) bins[each * lane + k] = sum -= counts[k];
    }
#else
    CLOVE_SHARE(run, 16) {
        clove_index sum = 0;
#pragma unroll 4
        for (uint bin = 16 * run; bin < 16 * run + 16; bin++) {
            const clove_index count = bins[bin];
            bins[bin] = sum;
            sum += count;
        }
        bins[CLOVE_BINS + run] = sum;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_SHARE(bin, CLOVE_BINS) {
        clove_index sum = bins[bin];
#pragma unroll 1
        for (uint run = 0; run < bin / 16; run++) sum += bins[CLOVE_BINS + run];
        bins[bin] = sum;
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Replaces one bin's count in each of some parts with `sum` plus the counts before it,
// and returns the end.
CLOVE_INLINE clove_index clove_sum_parts(global clove_index* counts, uint parts, clove_index sum) {
#pragma unroll 1
    for (uint first = 0; first < parts; first += CLOVE_AHEAD) {
        clove_index batch[CLOVE_AHEAD];
#pragma unroll
        for (uint k = 0; k < CLOVE_AHEAD; k++) batch[k] = first + k < parts ? counts[(first + k) * CLOVE_BINS] : 0;
#pragma unroll
        for (uint k = 0; k < CLOVE_AHEAD; k++) {
            if (first + k < parts) counts[(first + k) * CLOVE_BINS] = sum;
            sum += batch[k];
        }
    }
    return sum;
}
