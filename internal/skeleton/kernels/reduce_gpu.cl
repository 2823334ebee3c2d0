// A group takes a few rows, and a team of its work-items takes each. Where rows
// are few, several groups share them, each with a slice of the columns, and
// clove_reduce_finish combines the slices. Neighbouring work-items read
// neighbouring memory either way:
//
//     along the columns        down the rows
//     row 0:  0 1 2 3 0 1 …    row 0:  0 2 4 6 0 2 …
//     row 1:  4 5 6 7 4 5 …    row 1:  1 3 5 7 1 3 …

#define CLOVE_COMBINE(a, b) clove_combine(CLOVE_ARGS, a, b)
#define CLOVE_COMBINE_WIDE(a, b) clove_combine_wide(CLOVE_ARGS, a, b)

// Folds LOAD(i) into total for i from first to end, a batch of loads at a time.
#define CLOVE_FOLD(type, total, COMBINE, LOAD, first, end, step) {                       \
    clove_index i = first;                                                               \
    for (; CLOVE_BATCH > 1 && i + (CLOVE_BATCH - 1) * (step) < (end); i += CLOVE_BATCH * (step)) { \
        type batch[CLOVE_BATCH];                                                         \
        _Pragma("unroll") for (int k = 0; k < CLOVE_BATCH; k++) batch[k] = LOAD(i + k * (step)); \
        _Pragma("unroll") for (int k = 0; k < CLOVE_BATCH; k++) total = COMBINE(total, batch[k]); \
    }                                                                                    \
    _Pragma("unroll 1") for (; i < (end); i += (step)) total = COMBINE(total, LOAD(i));  \
}

// Gives member 0 the total of a team, whose members are `apart` work-items apart.
CLOVE_INLINE clove_item clove_team_total(CLOVE_PARAMS, local clove_item* shared, clove_item mine,
                                         uint member, uint members, uint apart) {
    const uint me = get_local_id(0);
    for (uint rest = members / 2; rest > 0; rest /= 2) {
        if (member >= rest && member < 2 * rest) shared[me] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (member < rest) mine = CLOVE_COMBINE(mine, shared[me + rest * apart]);
    }
    return mine;
}

CLOVE_INLINE void clove_deliver(CLOVE_PARAMS, global clove_item* partials, clove_index row,
                                uint slice, uint slices, clove_item total) {
    if (slices == 1) clove_store(CLOVE_ARGS, row, 0, total);
    else partials[row * slices + slice] = total;
}

#define CLOVE_LOAD(i) clove_load(CLOVE_ARGS, row, i)
#define CLOVE_LOAD_WIDE(i) clove_load_wide(CLOVE_ARGS, row, i)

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
        CLOVE_FOLD(clove_wide, total, CLOVE_COMBINE_WIDE, CLOVE_LOAD_WIDE, first, end, step)
#pragma unroll
        for (int lane = 0; lane < CLOVE_WIDTH; lane++) totals[lane] = clove_lane(&total, lane);
    } else
#endif
        CLOVE_FOLD(clove_item, totals[0], CLOVE_COMBINE, CLOVE_LOAD, first, end, step)

    for (uint lane = 0; lane < lanes; lane++) {
        const clove_item total = clove_team_total(CLOVE_ARGS, shared, totals[lane], member, members, teams);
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
    if (row < rows) {
#if CLOVE_WIDTH > 1
        clove_wide lanes = clove_identity_wide(CLOVE_ARGS);
        CLOVE_FOLD(clove_wide, lanes, CLOVE_COMBINE_WIDE, CLOVE_LOAD_WIDE,
                   first * CLOVE_WIDTH, (clove_index)wide, step * CLOVE_WIDTH)
#pragma unroll
        for (int lane = 0; lane < CLOVE_WIDTH; lane++) total = CLOVE_COMBINE(total, clove_lane(&lanes, lane));
#endif
        CLOVE_FOLD(clove_item, total, CLOVE_COMBINE, CLOVE_LOAD, (clove_index)wide + first, (clove_index)columns, step)
    }
    total = clove_team_total(CLOVE_ARGS, shared, total, member, members, 1);
    if (member == 0 && row < rows) clove_deliver(CLOVE_ARGS, partials, row, slice, slices, total);
}

#endif

#define CLOVE_LOAD_PARTIAL(i) partials[row * slices + (i)]

CLOVE_KERNEL clove_reduce_finish(CLOVE_PARAMS, ulong rows, ulong team_bits, ulong slices,
                                 global const clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint members = 1u << team_bits, member = get_local_id(0) & (members - 1);
    const clove_index row = get_global_id(0) >> team_bits;
    clove_item total = clove_identity(CLOVE_ARGS);
    if (row < rows) CLOVE_FOLD(clove_item, total, CLOVE_COMBINE, CLOVE_LOAD_PARTIAL, member, (clove_index)slices, members)
    total = clove_team_total(CLOVE_ARGS, shared, total, member, members, 1);
    if (member == 0 && row < rows) clove_store(CLOVE_ARGS, row, 0, total);
}
