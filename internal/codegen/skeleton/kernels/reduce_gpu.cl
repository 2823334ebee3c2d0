// A group takes a few rows, and a team of its work-items takes each. Where rows
// are few, several groups share them, each with a slice of the columns, and
// clove_reduce_finish combines the slices. Neighbouring work-items read
// neighbouring memory either way:
//
//     along the columns        down the rows
//     row 0:  0 1 2 3 0 1 …    row 0:  0 2 4 6 0 2 …
//     row 1:  4 5 6 7 4 5 …    row 1:  1 3 5 7 1 3 …

CLOVE_INLINE void clove_deliver(CLOVE_PARAMS, global clove_item* partials, clove_index row,
                                uint slice, uint slices, clove_item total) {
    if (slices == 1) clove_store(CLOVE_ARGS, row, 0, total);
    else partials[row * slices + slice] = total;
}

#if CLOVE_DOWN

CLOVE_KERNEL clove_reduce(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong team_bits, ulong slices,
                          global clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint members = 1u << team_bits, teams = CLOVE_GROUP >> team_bits, lanes = wide ? CLOVE_WIDTH : 1;
    const uint team = get_local_id(0) & (teams - 1), member = (uint)get_local_id(0) / teams;
    const uint strips = (uint)get_num_groups(0) / (uint)slices, slice = (uint)get_group_id(0) / strips;
    const clove_index row = ((clove_index)((uint)get_group_id(0) % strips) * teams + team) * lanes;
    const clove_index first = slice * members + member, step = (clove_index)slices * members;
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

    if (members == 1) {
#pragma unroll
        for (uint lane = 0; lane < CLOVE_WIDTH; lane++)
            if (lane < lanes && row < rows) clove_deliver(CLOVE_ARGS, partials, row + lane, slice, slices, totals[lane]);
        return;
    }
    for (uint lane = 0; lane < lanes; lane++) {
        // An index would move the totals out of registers.
        clove_item total = totals[0];
#pragma unroll
        for (uint k = 1; k < CLOVE_WIDTH; k++)
            if (k == lane) total = totals[k];
        CLOVE_TEAM_TOTAL(total, clove_combine, shared, teams)
        if (member == 0 && row < rows) clove_deliver(CLOVE_ARGS, partials, row + lane, slice, slices, total);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}

#else

CLOVE_KERNEL clove_reduce(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong team_bits, ulong slices,
                          global clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint members = 1u << team_bits, member = get_local_id(0) & (members - 1);
    const uint slice = (uint)get_group_id(0) % (uint)slices;
    const clove_index row = (clove_index)((uint)get_group_id(0) / (uint)slices) * (CLOVE_GROUP >> team_bits) +
                            (get_local_id(0) >> team_bits);
    const clove_index first = slice * members + member, step = (clove_index)slices * members;

    clove_item total = clove_identity(CLOVE_ARGS);
    CLOVE_FOLD_ROW(, total, first, step)
    CLOVE_TEAM_TOTAL(total, clove_combine, shared, 1)
    if (member == 0 && row < rows) clove_deliver(CLOVE_ARGS, partials, row, slice, slices, total);
}

#endif

CLOVE_INLINE clove_item clove_partial(CLOVE_PARAMS, global const clove_item* of_row, clove_index slice) {
    return of_row[slice];
}

CLOVE_KERNEL clove_reduce_finish(CLOVE_PARAMS, ulong rows, ulong team_bits, ulong slices,
                                 global const clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint members = 1u << team_bits, member = get_local_id(0) & (members - 1);
    const clove_index row = get_global_id(0) >> team_bits;
    clove_item total = clove_identity(CLOVE_ARGS);
    CLOVE_FOLD(clove_item, total, clove_combine, clove_partial, partials + row * slices,
               member, row < rows ? (clove_index)slices : 0, members)
    CLOVE_TEAM_TOTAL(total, clove_combine, shared, 1)
    if (member == 0 && row < rows) clove_store(CLOVE_ARGS, row, 0, total);
}
