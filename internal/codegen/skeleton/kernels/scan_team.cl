// Scans over the work-items of a GPU's group. All of them must call these together.

// A team is cut into blocks of about the square root of its size. Before a member come the
// earlier blocks, which are outer, and the earlier members of its own block, which are inner.
typedef struct { clove_stretch outer, inner, all; } clove_prefix;

CLOVE_INLINE clove_stretch clove_chain(CLOVE_PARAMS, local const clove_stretch* team, uint first, uint end, uint apart) {
    clove_stretch chain = CLOVE_NOTHING;
    for (uint k = first; k < end; k++) chain = CLOVE_JOIN(chain, team[k * apart]);
    return chain;
}

// Returns what comes before the member `wanted` of a team, whose members are `apart` work-items apart.
CLOVE_INLINE clove_prefix clove_team_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine,
                                          uint member, uint wanted, uint members, uint apart) {
    local clove_stretch* team = shared + (get_local_id(0) - member * apart);
    const uint last = (1u << (32 - clz(members)) / 2) - 1;
    team[member * apart] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    clove_prefix prefix;
    prefix.inner = clove_chain(CLOVE_ARGS, team, wanted & ~last, wanted, apart);
    const bool ends_block = (member & last) == last;
    if (ends_block)
        mine = CLOVE_JOIN(wanted == member ? prefix.inner : clove_chain(CLOVE_ARGS, team, member - last, member, apart), mine);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ends_block) team[member * apart] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    prefix.outer = prefix.all = CLOVE_NOTHING;
    for (uint k = last; k < members; k += last + 1) {
        if (k == (wanted | last)) prefix.outer = prefix.all;
        prefix.all = CLOVE_JOIN(prefix.all, team[k * apart]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return prefix;
}

// Returns the first three levels of the carry of number `wanted` among `count` totals, and sets
// *all to the join of them all. Each member joins a share of them.
CLOVE_INLINE clove_carry clove_outer_carry(CLOVE_PARAMS, local clove_stretch* shared, global const clove_stretch* totals,
                                           uint count, uint wanted, uint member, uint members, uint apart, clove_item* all) {
    const uint each = max((count + members - 1) / members, 1u), owner = wanted / each;
    const clove_stretch share = clove_join_all(CLOVE_ARGS, totals, member * each, min((member + 1) * each, count));
    const clove_prefix prefix = clove_team_scan(CLOVE_ARGS, shared, share, member, owner, members, apart);
    *all = prefix.all.total;
    clove_carry carry = clove_nest(CLOVE_ARGS, clove_no_carry(CLOVE_ARGS), 0, prefix.outer);
    carry = clove_nest(CLOVE_ARGS, carry, 1, prefix.inner);
    return clove_nest(CLOVE_ARGS, carry, 2, clove_join_all(CLOVE_ARGS, totals, owner * each, wanted));
}

// Adds the other three levels: the team's earlier tiles, and the earlier runs in this one.
CLOVE_INLINE clove_carry clove_run_carry(CLOVE_PARAMS, clove_carry carry, clove_stretch tiles, clove_prefix runs) {
    carry = clove_nest(CLOVE_ARGS, carry, 3, tiles);
    carry = clove_nest(CLOVE_ARGS, carry, 4, runs.outer);
    return clove_nest(CLOVE_ARGS, carry, 5, runs.inner);
}

// Without look-back, clove_outer_carry needs a place for every work-item.
#define CLOVE_GROUP_SHARED (CLOVE_GROUP / (CLOVE_LOOK_BACK ? 32 : 1))

#if CLOVE_WHOLE_WARPS

#define CLOVE_WORDS(type) ((int)(sizeof(type) + 3) / 4)

CLOVE_INLINE clove_stretch clove_stretch_from_below(clove_stretch stretch, uint distance) {
    union { clove_item item; uint words[CLOVE_WORDS(clove_item)]; } total = {stretch.total};
#pragma unroll
    for (int w = 0; w < CLOVE_WORDS(clove_item); w++) total.words[w] = clove_shuffle_up(total.words[w], distance);
    return clove_stretch_of(total.item, CLOVE_RESTARTS && clove_shuffle_up(CLOVE_RESTARTED(stretch), distance));
}

// clove_team_scan for a team that is the whole group, and an exact operator.
CLOVE_INLINE clove_prefix clove_group_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine) {
    const uint lane = get_local_id(0) % CLOVE_WARP, warp = get_local_id(0) / CLOVE_WARP;
#pragma unroll
    for (uint distance = 1; distance < CLOVE_WARP; distance *= 2) {
        const clove_stretch below = clove_stretch_from_below(mine, distance);
        if (lane >= distance) mine = CLOVE_JOIN(below, mine);
    }
    if (lane == CLOVE_WARP - 1) shared[warp] = mine;
    clove_prefix prefix;
    prefix.inner = clove_stretch_from_below(mine, 1);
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

CLOVE_INLINE clove_prefix clove_group_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine) {
    return clove_team_scan(CLOVE_ARGS, shared, mine, get_local_id(0), get_local_id(0), CLOVE_GROUP, 1);
}

#endif
