// What the scans of every tier share.

#define CLOVE_COMBINE(a, b) clove_combine(CLOVE_ARGS, a, b)
#define CLOVE_IDENTITY clove_identity(CLOVE_ARGS)

// The partial result of neighbouring items: their total since the last start of a segment, and
// whether there was one. Joining partial results is associative if combining items is.
typedef struct {
    clove_item total;
#if CLOVE_RESTARTS
    uint restarted;
#endif
} clove_partial;

#if CLOVE_RESTARTS
#define CLOVE_RESTARTED(partial) (partial).restarted
#else
#define CLOVE_RESTARTED(partial) 0
#endif

CLOVE_INLINE clove_partial clove_partial_of(clove_item total, bool restarted) {
    clove_partial partial;
    partial.total = total;
#if CLOVE_RESTARTS
    partial.restarted = restarted;
#endif
    return partial;
}

#define CLOVE_NOTHING clove_partial_of(CLOVE_IDENTITY, false)

CLOVE_INLINE clove_partial clove_join(CLOVE_PARAMS, clove_partial earlier, clove_partial later) {
    if (CLOVE_RESTARTED(later)) return later;
    earlier.total = CLOVE_COMBINE(earlier.total, later.total);
    return earlier;
}

#define CLOVE_JOIN(a, b) clove_join(CLOVE_ARGS, a, b)

// Joins the partial results from first up to end.
CLOVE_INLINE clove_partial clove_join_all(CLOVE_PARAMS, global const clove_partial* partials,
                                          clove_index first, clove_index end) {
    clove_partial all = CLOVE_NOTHING;
    for (clove_index i = first; i < end; i++) all = CLOVE_JOIN(all, partials[i]);
    return all;
}

// What comes before an item, as the totals of nested blocks, the outermost first. A result is
//
//     level[0] + (level[1] + (… + item))
//
// and each level is a chain of the totals of the blocks within it. So a block's last result has
// the very bits from which the next block starts, and no rounding can make a sum of non-negative
// floats fall. With one level, all that comes before is joined at once.
typedef struct { clove_item level[CLOVE_LEVELS]; } clove_carry;

CLOVE_INLINE clove_carry clove_no_carry(CLOVE_PARAMS) {
    clove_carry carry;
#pragma unroll
    for (int k = 0; k < CLOVE_LEVELS; k++) carry.level[k] = CLOVE_IDENTITY;
    return carry;
}

// Adds a level within those that a carry has.
CLOVE_INLINE clove_carry clove_nest(CLOVE_PARAMS, clove_carry carry, int level, clove_partial inner) {
    if (CLOVE_RESTARTED(inner)) carry = clove_no_carry(CLOVE_ARGS);
    if (CLOVE_LEVELS > 1) carry.level[level % CLOVE_LEVELS] = inner.total;
    else carry.level[0] = CLOVE_COMBINE(carry.level[0], inner.total);
    return carry;
}

CLOVE_INLINE clove_item clove_after(CLOVE_PARAMS, clove_carry carry, clove_item item) {
#pragma unroll
    for (int k = CLOVE_LEVELS - 1; k >= 0; k--) item = CLOVE_COMBINE(carry.level[k], item);
    return item;
}

#if CLOVE_SEGMENTED
#define CLOVE_STARTS(row, column) clove_starts(CLOVE_ARGS, row, column)
#else
#define CLOVE_STARTS(row, column) false
#endif

#if CLOVE_STAGED
CLOVE_KERNEL clove_scan_stage(CLOVE_PARAMS, ulong count, ulong span, global clove_partial* clove_staged) {
    const ulong first = get_group_id(0) * span;
    for (clove_index i = first + get_local_id(0); i < min(first + span, count); i += CLOVE_GROUP)
        clove_staged[i] = clove_partial_of(clove_load(CLOVE_ARGS, 0, i), CLOVE_STARTS(0, i));
}

#undef CLOVE_STARTS
#define CLOVE_LOAD(row, column) clove_staged[column].total
#define CLOVE_STARTS(row, column) CLOVE_RESTARTED(clove_staged[column])
#else
#define CLOVE_LOAD(row, column) clove_load(CLOVE_ARGS, row, column)
#endif

#if CLOVE_GENERAL
#define CLOVE_OUTPUT(row, column, item, previous, last) clove_output(CLOVE_ARGS, row, column, item, previous, last)
#elif CLOVE_EXCLUSIVE
#define CLOVE_OUTPUT(row, column, item, previous, last) clove_store(CLOVE_ARGS, row, column, previous)
#else
#define CLOVE_OUTPUT(row, column, item, previous, last) clove_store(CLOVE_ARGS, row, column, item)
#endif
