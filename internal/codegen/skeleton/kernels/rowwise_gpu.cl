// A group takes a few whole rows through every pass. The per_row work-items that share a row are
// numbered by their rank, and each has CLOVE_EACH chunks of it in registers. They lie in stripes, or
// for a scan without warps, which would need local memory for every stripe, side by side:
//
//     stripes   0 1 2 3 0 1 2 3 0 1        side by side   0 0 0 1 1 1 2 2 2 3
//
// A row that is not kept is gone through that many chunks at a time. Work-items pool their totals
// within a block, by shuffles if that is a warp, and then among the blocks of the row.

#if CLOVE_WHOLE_WARPS
#define CLOVE_BLOCK CLOVE_WARP
#define CLOVE_STRIPES CLOVE_EACH
#else
#define CLOVE_BLOCK (CLOVE_GROUP < 16 ? CLOVE_GROUP : 16)
#define CLOVE_STRIPES (CLOVE_SCANS ? 1 : CLOVE_EACH)
#endif
#define CLOVE_IN_STRIPE (CLOVE_EACH / CLOVE_STRIPES)

#define CLOVE_COLUMN(j) (start + ((j) / CLOVE_IN_STRIPE * per_row + (j) % CLOVE_IN_STRIPE) * CLOVE_WIDTH)
// This holds only if the first chunk is inside.
#define CLOVE_INSIDE(j) ((j) == 0 || CLOVE_IN_STRIPE == 1 && (j) < CLOVE_SURE || CLOVE_COLUMN(j) < length)

#if CLOVE_KEPT
#define CLOVE_ALONG_ROW if (start < length)
#else
#define CLOVE_ALONG_ROW _Pragma("unroll 1") for (uint start = first; start < length; start += CLOVE_EACH * per_row * CLOVE_WIDTH)
#endif

// Where chunks come from memory, those past the end repeat the first. With no branch between them, all
// loads are in flight together.
#define CLOVE_SWEEP(P, S, EACH) CLOVE_ALONG_ROW {                                                            \
    CLOVE_FOR(j, CLOVE_EACH) if (P == 0 || !CLOVE_KEPT || CLOVE_INSIDE(j))                                   \
        work_##S[j] = clove_pass_##S(CLOVE_ARGS, row, CLOVE_INSIDE(j) ? CLOVE_COLUMN(j) : start, held, CLOVE_HANDED(P, j)); \
    CLOVE_FOR(j, CLOVE_EACH) if (CLOVE_INSIDE(j)) {                                                          \
        clove_store_##S(CLOVE_ARGS, row, CLOVE_COLUMN(j), work_##S[j]);                                      \
        EACH                                                                                                 \
    }                                                                                                        \
}

// Of `count` totals in local memory, tells PREPEND of those before the caller's, and leaves all in totals[stripe].
#define CLOVE_CHAIN(S, PREPEND, stripe, from, count, mine) {                       \
    clove_item_##S before = totals[stripe] = (from)[0];                            \
    for (uint k = 1; k < (count); k++) {                                           \
        if (k == (mine)) before = totals[stripe];                                  \
        totals[stripe] = CLOVE_JOIN(S, totals[stripe], (from)[k]);                 \
    }                                                                              \
    if ((mine) > 0) PREPEND(S, stripe, before)                                     \
}

#if CLOVE_WHOLE_WARPS
#define CLOVE_BLOCK_MEMORY(S)
#define CLOVE_POOL_BLOCK(S, PREPEND, stripes)                                                                 \
    _Pragma("unroll") for (uint apart = 1; apart < CLOVE_WARP; apart *= 2) if (!CLOVE_ONE_WARP || apart < per_row) \
        CLOVE_FOR(stripe, stripes) {                                                                          \
            union { clove_item_##S item; uint words[(sizeof(clove_item_##S) + 3) / 4]; } other = {totals[stripe]}; \
            CLOVE_FOR(w, (int)(sizeof(other) / 4)) other.words[w] = clove_shuffle_xor(other.words[w], apart); \
            const bool upper = rank & apart;                                                                  \
            const clove_item_##S theirs = other.item, mine = totals[stripe];                                  \
            if (upper) PREPEND(S, stripe, theirs)                                                             \
            totals[stripe] = upper ? CLOVE_JOIN(S, theirs, mine) : CLOVE_JOIN(S, mine, theirs);               \
        }
#else
#define CLOVE_BLOCK_MEMORY(S) local clove_item_##S singles_##S[CLOVE_GROUP];
#define CLOVE_POOL_BLOCK(S, PREPEND, stripes)      \
    singles_##S[me] = totals[0];                   \
    barrier(CLK_LOCAL_MEM_FENCE);                  \
    CLOVE_CHAIN(S, PREPEND, 0, singles_##S + (me - rank % CLOVE_BLOCK), min(per_row, (uint)CLOVE_BLOCK), rank % CLOVE_BLOCK)
#endif

#if CLOVE_WHOLE_WARPS && CLOVE_ONE_WARP
#define CLOVE_MEMORY(S, stripes)
#define CLOVE_POOL CLOVE_POOL_BLOCK
#else
#define CLOVE_MEMORY(S, stripes) CLOVE_BLOCK_MEMORY(S) local clove_item_##S blocks_##S[stripes][CLOVE_GROUP / CLOVE_BLOCK];
#define CLOVE_POOL(S, PREPEND, stripes)                                                                       \
    CLOVE_POOL_BLOCK(S, PREPEND, stripes)                                                                     \
    if (me % CLOVE_BLOCK == 0) CLOVE_FOR(stripe, stripes) blocks_##S[stripe][me / CLOVE_BLOCK] = totals[stripe]; \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                             \
    if (per_row > CLOVE_BLOCK) CLOVE_FOR(stripe, stripes)                                                     \
        CLOVE_CHAIN(S, PREPEND, stripe, blocks_##S[stripe] + (me - rank) / CLOVE_BLOCK, per_row / CLOVE_BLOCK, rank / CLOVE_BLOCK)
#endif

#define CLOVE_MAP(P, S) clove_work_##S work_##S[CLOVE_EACH]; CLOVE_SWEEP(P, S, )

#define CLOVE_IGNORE(S, stripe, before) {}

#define CLOVE_REDUCE(P, S) CLOVE_MEMORY(S, 1) clove_work_##S work_##S[CLOVE_EACH]; {                    \
    clove_item_##S totals[1] = {CLOVE_NOTHING(S)};                                                      \
    CLOVE_SWEEP(P, S,                                                                                   \
        const CLOVE_CHUNK(S) terms = clove_terms_##S(work_##S[j]);                                      \
        clove_item_##S total = CLOVE_LANE(S, terms, 0);                                                 \
        CLOVE_FOR(lane, CLOVE_WIDTH - 1) total = CLOVE_JOIN(S, total, CLOVE_LANE(S, terms, lane + 1));  \
        totals[0] = CLOVE_JOIN(S, totals[0], total);)                                                   \
    CLOVE_POOL(S, CLOVE_IGNORE, 1)                                                                      \
    if (length) held = clove_finish_##S(CLOVE_ARGS, row, 0, held, totals[0]);                           \
}

// What comes before an item is the totals of nested blocks. A monotone scan joins them to it one by
// one, from the innermost, so that a block starts from the very bits with which the one before ends.
// Any other gathers them in a carry first.
#define CLOVE_APPLY(S, stripe, before) CLOVE_FOR(i, CLOVE_IN_STRIPE) CLOVE_FOR(lane, CLOVE_WIDTH) \
    items[(stripe) * CLOVE_IN_STRIPE + i][lane] = CLOVE_JOIN(S, before, items[(stripe) * CLOVE_IN_STRIPE + i][lane]);

#define CLOVE_PREPEND(S, stripe, before) {                              \
    if (nested) { CLOVE_APPLY(S, stripe, before) }                      \
    else carries[stripe] = CLOVE_JOIN(S, before, carries[stripe]);      \
}

#define CLOVE_SCAN(P, S, monotone) CLOVE_MEMORY(S, CLOVE_STRIPES) clove_work_##S work_##S[CLOVE_EACH]; {      \
    const bool nested = monotone;                                                                             \
    clove_item_##S items[CLOVE_EACH][CLOVE_WIDTH], totals[CLOVE_STRIPES], carries[CLOVE_STRIPES];             \
    CLOVE_FOR(j, CLOVE_EACH) CLOVE_FOR(lane, CLOVE_WIDTH) items[j][lane] = CLOVE_NOTHING(S);                  \
    CLOVE_SWEEP(P, S,                                                                                         \
        const CLOVE_CHUNK(S) terms = clove_terms_##S(work_##S[j]);                                            \
        CLOVE_FOR(lane, CLOVE_WIDTH) items[j][lane] = CLOVE_LANE(S, terms, lane);)                            \
    CLOVE_FOR(j, CLOVE_EACH) CLOVE_FOR(lane, CLOVE_WIDTH) {                                                   \
        if (lane > 0 || j % CLOVE_IN_STRIPE > 0) items[j][lane] = CLOVE_JOIN(S, totals[j / CLOVE_IN_STRIPE], items[j][lane]); \
        totals[j / CLOVE_IN_STRIPE] = items[j][lane];                                                         \
        carries[j / CLOVE_IN_STRIPE] = CLOVE_NOTHING(S);                                                      \
    }                                                                                                         \
    CLOVE_POOL(S, CLOVE_PREPEND, CLOVE_STRIPES)                                                               \
    CLOVE_FOR(stripe, CLOVE_STRIPES - 1) {                                                                    \
        CLOVE_PREPEND(S, stripe + 1, totals[stripe])                                                          \
        totals[stripe + 1] = CLOVE_JOIN(S, totals[stripe], totals[stripe + 1]);                               \
    }                                                                                                         \
    if (!nested) CLOVE_FOR(stripe, CLOVE_STRIPES) if (stripe > 0 || rank > 0) { CLOVE_APPLY(S, stripe, carries[stripe]) } \
    CLOVE_FOR(j, CLOVE_EACH) {                                                                                \
        CLOVE_CHUNK(S) running;                                                                               \
        CLOVE_FOR(lane, CLOVE_WIDTH) CLOVE_SET_LANE(S, running, lane, items[j][lane]);                        \
        work_##S[j] = clove_running_##S(running, work_##S[j]);                                                \
    }                                                                                                         \
}

CLOVE_KERNEL clove_rowwise(CLOVE_PARAMS, ulong rows, ulong columns, ulong rank_bits) {
    const uint me = get_local_id(0), per_row = 1u << rank_bits, rank = me & (per_row - 1);
    const clove_index row = (clove_index)get_group_id(0) * (CLOVE_GROUP >> rank_bits) + (me >> rank_bits);
    // A row past the last is empty.
    const uint length = row < (clove_index)rows ? columns : 0, first = rank * CLOVE_IN_STRIPE * CLOVE_WIDTH, start = first;
    const clove_work_0 work_0[1] = {{0}};
    clove_held held;
    if (length) held = clove_begin(CLOVE_ARGS, row, 0);
    CLOVE_PASSES
    if (length && rank == 0) clove_end(CLOVE_ARGS, row, 0, held);
}
