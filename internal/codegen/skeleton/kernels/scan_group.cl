// Scans over the work-items of a GPU's group. All of them must call these together.

// The work-items that share a row are cut into blocks of about the square root of their number. Before
// each come the earlier blocks, which are outer, and the lower ranks of its own block, which are inner.
typedef struct { clove_partial outer, inner, all; } clove_prefix;

CLOVE_INLINE clove_partial clove_chain(CLOVE_PARAMS, local const clove_partial* of_row, uint first, uint end, uint apart) {
    clove_partial chain = CLOVE_NOTHING;
    for (uint k = first; k < end; k++) chain = CLOVE_JOIN(chain, of_row[k * apart]);
    return chain;
}

// Returns what comes before the rank `wanted` in a row, whose work-items have local ids `apart` apart.
CLOVE_INLINE clove_prefix clove_row_scan(CLOVE_PARAMS, local clove_partial* shared, clove_partial mine,
                                          uint rank, uint wanted, uint per_row, uint apart) {
    local clove_partial* of_row = shared + (get_local_id(0) - rank * apart);
    const uint last = (1u << (32 - clz(per_row)) / 2) - 1;
    of_row[rank * apart] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    clove_prefix prefix;
    prefix.inner = clove_chain(CLOVE_ARGS, of_row, wanted & ~last, wanted, apart);
    const bool ends_block = (rank & last) == last;
    if (ends_block)
        mine = CLOVE_JOIN(wanted == rank ? prefix.inner : clove_chain(CLOVE_ARGS, of_row, rank - last, rank, apart), mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ends_block) of_row[rank * apart] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    prefix.outer = prefix.all = CLOVE_NOTHING;
    for (uint k = last; k < per_row; k += last + 1) {
        if (k == (wanted | last)) prefix.outer = prefix.all;
        prefix.all = CLOVE_JOIN(prefix.all, of_row[k * apart]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return prefix;
}

// Returns the first three levels of the carry of number `wanted` among `count` totals, and sets
// *all to the join of them all. Each work-item joins a share of them.
CLOVE_INLINE clove_carry clove_outer_carry(CLOVE_PARAMS, local clove_partial* shared, global const clove_partial* totals,
                                           uint count, uint wanted, uint rank, uint per_row, uint apart, clove_item* all) {
    const uint each = max((count + per_row - 1) / per_row, 1u), owner = wanted / each;
    const clove_partial share = clove_join_all(CLOVE_ARGS, totals, rank * each, min((rank + 1) * each, count));
    const clove_prefix prefix = clove_row_scan(CLOVE_ARGS, shared, share, rank, owner, per_row, apart);
    *all = prefix.all.total;
    clove_carry carry = clove_nest(CLOVE_ARGS, clove_no_carry(CLOVE_ARGS), 0, prefix.outer);
    carry = clove_nest(CLOVE_ARGS, carry, 1, prefix.inner);
    return clove_nest(CLOVE_ARGS, carry, 2, clove_join_all(CLOVE_ARGS, totals, owner * each, wanted));
}

// Adds the other three levels: the row's earlier tiles, and the earlier runs in this one.
CLOVE_INLINE clove_carry clove_run_carry(CLOVE_PARAMS, clove_carry carry, clove_partial tiles, clove_prefix runs) {
    carry = clove_nest(CLOVE_ARGS, carry, 3, tiles);
    carry = clove_nest(CLOVE_ARGS, carry, 4, runs.outer);
    return clove_nest(CLOVE_ARGS, carry, 5, runs.inner);
}

// Without look-back, clove_outer_carry needs a place for every work-item.
#define CLOVE_GROUP_SHARED (CLOVE_GROUP / (CLOVE_LOOK_BACK ? 32 : 1))

#if CLOVE_WHOLE_WARPS

#define CLOVE_WORDS(type) ((int)(sizeof(type) + 3) / 4)

CLOVE_INLINE clove_partial clove_partial_from_below(clove_partial partial, uint distance) {
    union { clove_item item; uint words[CLOVE_WORDS(clove_item)]; } total = {partial.total};
#pragma unroll
    for (int w = 0; w < CLOVE_WORDS(clove_item); w++) total.words[w] = clove_shuffle_up(total.words[w], distance);
    return clove_partial_of(total.item, CLOVE_RESTARTS && clove_shuffle_up(CLOVE_RESTARTED(partial), distance));
}

// clove_row_scan for a row that the whole group shares, and an exact operator.
CLOVE_INLINE clove_prefix clove_group_scan(CLOVE_PARAMS, local clove_partial* shared, clove_partial mine) {
    const uint lane = get_local_id(0) % CLOVE_WARP, warp = get_local_id(0) / CLOVE_WARP;
#pragma unroll
    for (uint distance = 1; distance < CLOVE_WARP; distance *= 2) {
        const clove_partial below = clove_partial_from_below(mine, distance);
        if (lane >= distance) mine = CLOVE_JOIN(below, mine);
    }
    if (lane == CLOVE_WARP - 1) shared[warp] = mine;
    clove_prefix prefix;
    prefix.inner = clove_partial_from_below(mine, 1);
    if (lane == 0) prefix.inner = CLOVE_NOTHING;
    barrier(CLK_LOCAL_MEM_FENCE);
    prefix.outer = CLOVE_NOTHING;
    prefix.all = shared[0];
#pragma unroll
    for (uint w = 1; w < CLOVE_GROUP / CLOVE_WARP; w++) {
        if (w == warp) prefix.outer = prefix.all;
        prefix.all = CLOVE_JOIN(prefix.all, shared[w]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return prefix;
}

#else

CLOVE_INLINE clove_prefix clove_group_scan(CLOVE_PARAMS, local clove_partial* shared, clove_partial mine) {
    return clove_row_scan(CLOVE_ARGS, shared, mine, get_local_id(0), get_local_id(0), CLOVE_GROUP, 1);
}

#endif
