// A scan whose memory runs down the rows. A group takes a few neighbouring rows, and
// some of its work-items share each. A work-item scans a run of columns in registers:
//
//     row 0:  0 0 0 2 2 2 4 4 4 0 0 0 …
//     row 1:  1 1 1 3 3 3 5 5 5 1 1 1 …
//
// Where rows are few, several groups share them, each with a split of the columns.
// clove_scan_totals then first sums each split up.

CLOVE_INLINE void clove_sweep(CLOVE_PARAMS, local clove_partial* shared, global clove_partial* totals, clove_index rows,
                              clove_index columns, uint rank_bits, clove_index span, uint splits, bool storing) {
    const uint per_row = 1u << rank_bits, group_rows = CLOVE_GROUP >> rank_bits;
    const uint local_row = get_local_id(0) & (group_rows - 1), rank = (uint)get_local_id(0) / group_rows;
    const uint strips = (uint)get_num_groups(0) / splits, split = (uint)get_group_id(0) / strips;
    const clove_index row = (clove_index)((uint)get_group_id(0) % strips) * group_rows + local_row;
    const clove_index left = split * span, right = min(left + span, columns), end = row < rows ? right : 0;

    clove_carry outer = clove_no_carry(CLOVE_ARGS);
    if (storing) {
        const bool is_split = row < rows && splits > 1;
        clove_item unused;
        outer = clove_outer_carry(CLOVE_ARGS, shared, totals + row * splits, is_split ? splits : 0, is_split ? split : 0,
                                  rank, per_row, group_rows, &unused);
    }
    clove_partial tiles = CLOVE_NOTHING;
    for (clove_index first = left; first < right; first += per_row * CLOVE_ITEMS) {
        const clove_index column = first + rank * CLOVE_ITEMS;
        const uint length = min(end - min(end, column), (clove_index)CLOVE_ITEMS);
        clove_item run[CLOVE_ITEMS];
        uint starts = 0;
        if (length == CLOVE_ITEMS) {
#pragma unroll
            for (uint k = 0; k < CLOVE_ITEMS; k++) {
                run[k] = clove_load(CLOVE_ARGS, row, column + k);
                starts |= (uint)CLOVE_STARTS(row, column + k) << k;
            }
        } else {
#pragma unroll
            for (uint k = 0; k < CLOVE_ITEMS; k++) {
                run[k] = CLOVE_IDENTITY;
                if (k >= length) continue;
                run[k] = clove_load(CLOVE_ARGS, row, column + k);
                starts |= (uint)CLOVE_STARTS(row, column + k) << k;
            }
        }
#pragma unroll
        for (uint k = 1; k < CLOVE_ITEMS; k++)
            if (!(starts >> k & 1)) run[k] = CLOVE_COMBINE(run[k - 1], run[k]);

        const clove_prefix runs =
            clove_row_scan(CLOVE_ARGS, shared, clove_partial_of(run[CLOVE_ITEMS - 1], starts != 0), rank, rank, per_row, group_rows);
        const clove_carry before = clove_run_carry(CLOVE_ARGS, outer, tiles, runs);
        tiles = CLOVE_JOIN(tiles, runs.all);
        clove_item previous = clove_after(CLOVE_ARGS, before, CLOVE_IDENTITY);
#pragma unroll
        for (uint k = 0; k < CLOVE_ITEMS; k++) {
            if (starts << (31 - k) == 0) run[k] = clove_after(CLOVE_ARGS, before, run[k]);
            if (starts >> k & 1) previous = CLOVE_IDENTITY;
            if (storing && k < length) CLOVE_OUTPUT(row, column + k, run[k], previous, CLOVE_IDENTITY);
            previous = run[k];
        }
    }
    if (!storing && rank == 0 && row < rows) totals[row * splits + split] = tiles;
}

#define CLOVE_PASS(name, storing)                                                                          \
    CLOVE_KERNEL name(CLOVE_PARAMS, ulong rows, ulong columns, ulong rank_bits, ulong span, ulong splits,  \
                      global clove_partial* totals) {                                                      \
        local clove_partial shared[CLOVE_GROUP];                                                           \
        clove_sweep(CLOVE_ARGS, shared, totals, rows, columns, rank_bits, span, splits, storing);          \
    }

CLOVE_PASS(clove_scan_totals, false)
CLOVE_PASS(clove_scan_store, true)
