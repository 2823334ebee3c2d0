// A work-item takes a band of rows and a split of the columns, and goes through it
// in the order of memory. clove_reduce_finish combines the splits' partial results.
//
// Sums have two levels, with at most CLOVE_RUN terms in the lower, because a long
// chain of float additions loses precision and at last stalls.

#define CLOVE_RUN 128
#define CLOVE_COMBINE(a, b) clove_combine(CLOVE_ARGS, a, b)
#define CLOVE_COMBINE_WIDE(a, b) clove_combine_wide(CLOVE_ARGS, a, b)

CLOVE_INLINE void clove_deliver(CLOVE_PARAMS, global clove_item* partials, clove_index row,
                                clove_index split, clove_index splits, clove_item total) {
    if (splits == 1) clove_store(CLOVE_ARGS, row, 0, total);
    else partials[row * splits + split] = total;
}

CLOVE_KERNEL clove_reduce(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong band, ulong span, ulong splits,
                          global clove_item* partials) {
    const clove_index split = get_global_id(0) % splits, top = get_global_id(0) / splits * band;
    const clove_index bottom = min(top + band, rows);
    const clove_index left = split * span, right = min(left + span, columns);

#if CLOVE_DOWN
    // The rows above `rest` go in vectors.
    const clove_index rest = clamp(wide, (ulong)top, (ulong)bottom);
    clove_item totals[CLOVE_BAND], singles[CLOVE_BAND];
    for (clove_index row = top; row < bottom; row++) totals[row - top] = clove_identity(CLOVE_ARGS);
    for (clove_index start = left; start < right; start += CLOVE_RUN) {
#if CLOVE_WIDTH > 1
        clove_wide vectors[CLOVE_BAND / CLOVE_WIDTH];
        const clove_index vector_count = (rest - top) / CLOVE_WIDTH;
        for (clove_index v = 0; v < vector_count; v++) vectors[v] = clove_identity_wide(CLOVE_ARGS);
#endif
        for (clove_index row = rest; row < bottom; row++) singles[row - top] = clove_identity(CLOVE_ARGS);
        for (clove_index column = start; column < min(start + CLOVE_RUN, right); column++) {
#if CLOVE_WIDTH > 1
            for (clove_index v = 0; v < vector_count; v++)
                vectors[v] = CLOVE_COMBINE_WIDE(vectors[v], clove_load_wide(CLOVE_ARGS, top + v * CLOVE_WIDTH, column));
#endif
            for (clove_index row = rest; row < bottom; row++)
                singles[row - top] = CLOVE_COMBINE(singles[row - top], clove_load(CLOVE_ARGS, row, column));
        }
#if CLOVE_WIDTH > 1
        for (clove_index i = 0; i < rest - top; i++) singles[i] = clove_lane(&vectors[i / CLOVE_WIDTH], i % CLOVE_WIDTH);
#endif
        for (clove_index i = 0; i < bottom - top; i++) totals[i] = CLOVE_COMBINE(totals[i], singles[i]);
    }
    for (clove_index row = top; row < bottom; row++)
        clove_deliver(CLOVE_ARGS, partials, row, split, splits, totals[row - top]);
#else
    const clove_index rest = clamp(wide, (ulong)left, (ulong)right);
    for (clove_index row = top; row < bottom; row++) {
        clove_item total = clove_identity(CLOVE_ARGS);
#if CLOVE_WIDTH > 1
        for (clove_index column = left; column < rest;) {
            clove_wide lanes = clove_identity_wide(CLOVE_ARGS);
            for (const clove_index end = min(column + CLOVE_RUN * CLOVE_WIDTH, rest); column < end; column += CLOVE_WIDTH)
                lanes = CLOVE_COMBINE_WIDE(lanes, clove_load_wide(CLOVE_ARGS, row, column));
            clove_item run = clove_lane(&lanes, 0);
            for (int lane = 1; lane < CLOVE_WIDTH; lane++) run = CLOVE_COMBINE(run, clove_lane(&lanes, lane));
            total = CLOVE_COMBINE(total, run);
        }
#endif
        for (clove_index column = rest; column < right;) {
            clove_item run = clove_identity(CLOVE_ARGS);
            for (const clove_index end = min(column + CLOVE_RUN, right); column < end; column++)
                run = CLOVE_COMBINE(run, clove_load(CLOVE_ARGS, row, column));
            total = CLOVE_COMBINE(total, run);
        }
        clove_deliver(CLOVE_ARGS, partials, row, split, splits, total);
    }
#endif
}
