// A work-item takes a band of rows and a split of the columns, and goes through it
// in the order of memory. Where there are several splits, clove_scan_totals first
// sums each up, and clove_scan_store starts each from the totals before it.
//
// Unless the operator is exact, items are combined in runs that each start afresh,
// because a long chain of float additions loses precision and at last stalls. Of several
// levels, the first has the earlier splits, and each from the third on has CLOVE_RUN blocks.

#define CLOVE_RUN_BITS (CLOVE_LEVELS > 5 ? 4 : CLOVE_LEVELS > 1 ? 5 : 9)
#define CLOVE_RUN (1 << CLOVE_RUN_BITS)
#define CLOVE_INNERMOST (CLOVE_LEVELS - 1)
#define CLOVE_EACH_LEVEL(k) _Pragma("unroll") for (int k = CLOVE_INNERMOST; k >= 0; k--)

// Scans `height` rows together. CLOVE_BAND is 1 unless memory runs down the rows.
CLOVE_INLINE void clove_sweep(CLOVE_PARAMS, global const clove_partial* clove_staged, global clove_partial* totals,
                              clove_index top, clove_index height, clove_index left, clove_index right,
                              clove_index split, clove_index splits, bool storing) {
    clove_item carry[CLOVE_LEVELS][CLOVE_BAND], running[CLOVE_BAND], previous[CLOVE_BAND], last = CLOVE_IDENTITY;
    bool restarted[CLOVE_BAND];
    if (CLOVE_BAND == 1) height = 1;
    for (clove_index r = 0; r < height; r++) {
        const clove_index first = (top + r) * splits;
        CLOVE_EACH_LEVEL(k) carry[k][r] = running[r] = CLOVE_IDENTITY;
        carry[0][r] = previous[r] = clove_join_all(CLOVE_ARGS, totals, first, first + (storing ? split : 0)).total;
        restarted[r] = false;
    }
    if (CLOVE_LAST && storing) last = clove_join_all(CLOVE_ARGS, totals, 0, splits).total;

    for (clove_index column = left; column < right;) {
        for (const clove_index end = CLOVE_EXACT ? right : min(column + CLOVE_RUN, right); column < end; column++) {
            for (clove_index r = 0; r < height; r++) {
                clove_item item = CLOVE_LOAD(top + r, column);
                if (CLOVE_STARTS(top + r, column)) {
                    CLOVE_EACH_LEVEL(k) carry[k][r] = running[r] = previous[r] = CLOVE_IDENTITY;
                    restarted[r] = true;
                }
                if (CLOVE_EXACT) {
                    item = CLOVE_COMBINE(previous[r], item);
                } else {
                    item = running[r] = CLOVE_COMBINE(running[r], item);
                    if (!storing) continue;
                    CLOVE_EACH_LEVEL(k) item = CLOVE_COMBINE(carry[k][r], item);
                }
                if (storing) CLOVE_OUTPUT(top + r, column, item, previous[r], last);
                previous[r] = item;
            }
        }
        if (CLOVE_EXACT) break;
        for (clove_index r = 0; r < height; r++) {
            carry[CLOVE_INNERMOST][r] = CLOVE_COMBINE(carry[CLOVE_INNERMOST][r], running[r]);
            running[r] = CLOVE_IDENTITY;
        }
        CLOVE_EACH_LEVEL(k) {
            if (k < 2 || (column - left) % (CLOVE_RUN << CLOVE_RUN_BITS * (CLOVE_LEVELS - k))) continue;
            for (clove_index r = 0; r < height; r++) {
                carry[k - 1][r] = CLOVE_COMBINE(carry[k - 1][r], carry[k][r]);
                carry[k][r] = CLOVE_IDENTITY;
            }
        }
    }
    if (storing) return;
    for (clove_index r = 0; r < height; r++) {
        clove_item total = previous[r];
        if (!CLOVE_EXACT) CLOVE_EACH_LEVEL(k) total = CLOVE_COMBINE(carry[k][r], total);
        totals[(top + r) * splits + split] = clove_partial_of(total, restarted[r]);
    }
}

#define CLOVE_PASS(name, storing)                                                                              \
    CLOVE_KERNEL name(CLOVE_PARAMS, ulong rows, ulong columns, ulong band, ulong span, ulong splits,           \
                      global clove_partial* totals, global const clove_partial* clove_staged) {                \
        const ulong split = get_global_id(0) % splits, top = get_global_id(0) / splits * band;                 \
        const ulong bottom = min(top + band, rows), left = split * span;                                       \
        for (ulong row = top; row < bottom; row += CLOVE_BAND)                                                 \
            clove_sweep(CLOVE_ARGS, clove_staged, totals, row, min(bottom - row, (ulong)CLOVE_BAND), left,     \
                        min(left + span, columns), split, splits, storing);                                    \
    }

CLOVE_PASS(clove_scan_totals, false)
CLOVE_PASS(clove_scan_store, true)
