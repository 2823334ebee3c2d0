// A group takes a few rows, and some of its work-items share each. Where rows
// are few, several groups share them, each with a split of the columns, and
// clove_reduce_finish combines their partial results. Neighbouring work-items read
// neighbouring memory either way:
//
//     along the columns        down the rows
//     row 0:  0 1 2 3 0 1 …    row 0:  0 2 4 6 0 2 …
//     row 1:  4 5 6 7 4 5 …    row 1:  1 3 5 7 1 3 …

CLOVE_INLINE void clove_deliver(CLOVE_PARAMS, global clove_item* partials, clove_index row,
                                uint split, uint splits, clove_item total) {
    if (splits == 1) clove_store(CLOVE_ARGS, row, 0, total);
    else partials[row * splits + split] = total;
}

#if CLOVE_DOWN

CLOVE_KERNEL clove_reduce(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong rank_bits, ulong splits,
                          global clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint per_row = 1u << rank_bits, group_rows = CLOVE_GROUP >> rank_bits, lanes = wide ? CLOVE_WIDTH : 1;
    const uint local_row = get_local_id(0) & (group_rows - 1), rank = (uint)get_local_id(0) / group_rows;
    const uint strips = (uint)get_num_groups(0) / (uint)splits, split = (uint)get_group_id(0) / strips;
    const clove_index row = ((clove_index)((uint)get_group_id(0) % strips) * group_rows + local_row) * lanes;
    const clove_index first = split * per_row + rank, step = (clove_index)splits * per_row;
    const clove_index end = row < rows ? columns : 0;

    clove_item totals[CLOVE_WIDTH];
#pragma unroll
    for (int lane = 0; lane < CLOVE_WIDTH; lane++) totals[lane] = clove_identity(CLOVE_ARGS);
#if CLOVE_WIDTH > 1
    if (wide) {
        clove_wide total = clove_identity_wide(CLOVE_ARGS);
        CLOVE_FOLD(clove_wide, total, clove_combine_wide, clove_load_wide, row, first, end, step)
#pragma unroll
        for (int lane = 0; lane < CLOVE_WIDTH; lane++) totals[lane] = clove_lane(&total, lane);
    } else
#endif
        CLOVE_FOLD(clove_item, totals[0], clove_combine, clove_load, row, first, end, step)

    if (per_row == 1) {
#pragma unroll
        for (uint lane = 0; lane < CLOVE_WIDTH; lane++)
            if (lane < lanes && row < rows) clove_deliver(CLOVE_ARGS, partials, row + lane, split, splits, totals[lane]);
        return;
    }
    for (uint lane = 0; lane < lanes; lane++) {
        // An index would move the totals out of registers.
        clove_item total = totals[0];
#pragma unroll
        for (uint k = 1; k < CLOVE_WIDTH; k++)
            if (k == lane) total = totals[k];
        CLOVE_ROW_TOTAL(total, clove_combine, shared, group_rows)
        if (rank == 0 && row < rows) clove_deliver(CLOVE_ARGS, partials, row + lane, split, splits, total);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#else

CLOVE_KERNEL clove_reduce(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong rank_bits, ulong splits,
                          global clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint per_row = 1u << rank_bits, rank = get_local_id(0) & (per_row - 1);
    const uint split = (uint)get_group_id(0) % (uint)splits;
    const clove_index row = (clove_index)((uint)get_group_id(0) / (uint)splits) * (CLOVE_GROUP >> rank_bits) +
                            (get_local_id(0) >> rank_bits);
    const clove_index first = split * per_row + rank, step = (clove_index)splits * per_row;

    clove_item total = clove_identity(CLOVE_ARGS);
    CLOVE_FOLD_ROW(total, first, step)
    CLOVE_ROW_TOTAL(total, clove_combine, shared, 1)
    if (rank == 0 && row < rows) clove_deliver(CLOVE_ARGS, partials, row, split, splits, total);
}

#endif
