// Scans over the work-items of a GPU's group. All of them must call these together.

// Returns the join of the stretches of a team's earlier members, who are `apart`
// work-items apart, and sets *all to that of the whole team.
CLOVE_INLINE clove_stretch clove_team_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine,
                                           uint member, uint members, uint apart, clove_stretch* all) {
    const uint me = get_local_id(0);
    shared[me] = mine;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < members; distance *= 2) {
        if (member >= distance) mine = CLOVE_JOIN(shared[me - distance * apart], mine);
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = mine;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    clove_stretch before = CLOVE_NOTHING;
    if (member > 0) before = shared[me - apart];
    *all = shared[me + (members - 1 - member) * apart];
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}

// A member's share of the first `count` totals, joined.
CLOVE_INLINE clove_stretch clove_share(CLOVE_PARAMS, global const clove_stretch* totals, uint count,
                                       uint member, uint members) {
    const uint each = (count + members - 1) / members;
    return clove_join_all(CLOVE_ARGS, totals, member * each, min((member + 1) * each, count));
}

#if CLOVE_SHUFFLES

#define CLOVE_WORDS(type) ((int)(sizeof(type) + 3) / 4)
#define CLOVE_GROUP_SHARED (CLOVE_GROUP / CLOVE_WARP)

CLOVE_INLINE clove_stretch clove_stretch_from_below(clove_stretch stretch, uint distance) {
    union { clove_item item; uint words[CLOVE_WORDS(clove_item)]; } total = {stretch.total};
#pragma unroll
    for (int w = 0; w < CLOVE_WORDS(clove_item); w++) total.words[w] = clove_shuffle_up(total.words[w], distance);
    return clove_stretch_of(total.item, CLOVE_RESTARTS && clove_shuffle_up(CLOVE_RESTARTED(stretch), distance));
}

// clove_team_scan for a team that is the whole group.
CLOVE_INLINE clove_stretch clove_group_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine,
                                            clove_stretch* all) {
    const uint lane = get_local_id(0) % CLOVE_WARP, warp = get_local_id(0) / CLOVE_WARP;
#pragma unroll
    for (uint distance = 1; distance < CLOVE_WARP; distance *= 2) {
        const clove_stretch below = clove_stretch_from_below(mine, distance);
        if (lane >= distance) mine = CLOVE_JOIN(below, mine);
    }
    if (lane == CLOVE_WARP - 1) shared[warp] = mine;
    clove_stretch before = clove_stretch_from_below(mine, 1);
    if (lane == 0) before = CLOVE_NOTHING;
    barrier(CLK_LOCAL_MEM_FENCE);
    clove_stretch warps = shared[0];
#pragma unroll
    for (uint w = 1; w < CLOVE_GROUP_SHARED; w++) {
        if (w == warp) before = CLOVE_JOIN(warps, before);
        warps = CLOVE_JOIN(warps, shared[w]);
    }
    *all = warps;
    barrier(CLK_LOCAL_MEM_FENCE);
    return before;
}

#else

#define CLOVE_GROUP_SHARED CLOVE_GROUP

CLOVE_INLINE clove_stretch clove_group_scan(CLOVE_PARAMS, local clove_stretch* shared, clove_stretch mine,
                                            clove_stretch* all) {
    return clove_team_scan(CLOVE_ARGS, shared, mine, get_local_id(0), CLOVE_GROUP, 1, all);
}

#endif
