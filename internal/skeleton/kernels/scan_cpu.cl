// A work-item takes a band of rows and a slice of the columns, and goes through it
// in the order of memory. Where there are several slices, clove_scan_totals first
// sums each up, and clove_scan_store starts each from the totals before it.
//
// Unless the operator is exact, items are combined in runs that each start afresh,
// because a long chain of float additions loses precision and at last stalls.

#define CLOVE_RUN 512

// Scans `height` rows together. CLOVE_BAND is 1 unless memory runs down the rows.
CLOVE_INLINE void clove_sweep(CLOVE_PARAMS, global const clove_stretch* clove_staged, global clove_stretch* totals,
                              clove_index top, clove_index height, clove_index left, clove_index right,
                              clove_index slice, clove_index slices, bool storing) {
    clove_item carry[CLOVE_BAND], running[CLOVE_BAND], previous[CLOVE_BAND], last = CLOVE_IDENTITY;
    bool restarted[CLOVE_BAND];
    if (CLOVE_BAND == 1) height = 1;
    for (clove_index r = 0; r < height; r++) {
        const clove_index first = (top + r) * slices;
        previous[r] = clove_join_all(CLOVE_ARGS, totals, first, first + (storing ? slice : 0)).total;
        restarted[r] = false;
    }
    if (CLOVE_LAST && storing) last = clove_join_all(CLOVE_ARGS, totals, 0, slices).total;

    clove_index column = left;
#if CLOVE_LANES
    // A total needs no order, so it is made in chains that run side by side.
    for (; !storing && column + CLOVE_RUN <= right; column += CLOVE_RUN) {
        clove_item lanes[CLOVE_LANES];
        for (int lane = 0; lane < CLOVE_LANES; lane++) lanes[lane] = CLOVE_IDENTITY;
        for (clove_index i = column; i < column + CLOVE_RUN; i += CLOVE_LANES)
#pragma unroll
            for (int lane = 0; lane < CLOVE_LANES; lane++) lanes[lane] = CLOVE_COMBINE(lanes[lane], CLOVE_LOAD(top, i + lane));
        for (int lane = 1; lane < CLOVE_LANES; lane++) lanes[0] = CLOVE_COMBINE(lanes[0], lanes[lane]);
        previous[0] = CLOVE_COMBINE(previous[0], lanes[0]);
    }
#endif
    while (column < right) {
        const clove_index end = CLOVE_EXACT ? right : min(column + CLOVE_RUN, right);
        for (clove_index r = 0; r < height; r++) {
            carry[r] = previous[r];
            running[r] = CLOVE_IDENTITY;
        }
        for (; column < end; column++) {
            for (clove_index r = 0; r < height; r++) {
                clove_item item = CLOVE_LOAD(top + r, column);
                if (CLOVE_STARTS(top + r, column)) {
                    carry[r] = running[r] = previous[r] = CLOVE_IDENTITY;
                    restarted[r] = true;
                }
                if (CLOVE_EXACT) {
                    item = CLOVE_COMBINE(previous[r], item);
                } else {
                    running[r] = CLOVE_COMBINE(running[r], item);
                    item = CLOVE_COMBINE(carry[r], running[r]);
                }
                if (storing) CLOVE_OUTPUT(top + r, column, item, previous[r], last);
                previous[r] = item;
            }
        }
    }
    if (storing) return;
    for (clove_index r = 0; r < height; r++)
        totals[(top + r) * slices + slice] = clove_stretch_of(previous[r], restarted[r]);
}

#define CLOVE_PASS(name, storing)                                                                              \
    CLOVE_KERNEL name(CLOVE_PARAMS, ulong rows, ulong columns, ulong band, ulong span, ulong slices,           \
                      global clove_stretch* totals, global const clove_stretch* clove_staged) {                \
        const ulong slice = get_global_id(0) % slices, top = get_global_id(0) / slices * band;                 \
        const ulong bottom = min(top + band, rows), left = slice * span;                                       \
        for (ulong row = top; row < bottom; row += CLOVE_BAND)                                                 \
            clove_sweep(CLOVE_ARGS, clove_staged, totals, row, min(bottom - row, (ulong)CLOVE_BAND), left,     \
                        min(left + span, columns), slice, slices, storing);                                    \
    }

CLOVE_PASS(clove_scan_totals, false)
CLOVE_PASS(clove_scan_store, true)
