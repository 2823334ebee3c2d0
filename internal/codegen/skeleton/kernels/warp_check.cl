// Known answers for the operations of warp.cl. Each work-item that gets them sets its own flag.

#define CLOVE_VALUE(id) ((id) * 0x9e3779b1u >> 13)

CLOVE_KERNEL clove_check_warps(global uint* passed) {
    local uint values[CLOVE_GROUP];
    if (get_max_sub_group_size() != CLOVE_WARP) return;
    const uint me = get_local_id(0), lane = me % CLOVE_WARP, value = CLOVE_VALUE(me);
    uint sum = 0;
    clove_lane_mask odd = 0, peers = 0;
    for (uint other = 0; other < CLOVE_WARP; other++) {
        const uint theirs = CLOVE_VALUE(me - lane + other);
        if (other <= lane) sum += theirs;
        if (theirs & 1) odd |= CLOVE_LANE_BIT(other);
        if ((theirs ^ value) % 4 == 0) peers |= CLOVE_LANE_BIT(other);
    }
    bool right = clove_warp_sum(value, lane) == sum;
    right &= clove_shuffle_xor(value, 2) == CLOVE_VALUE(me ^ 2);
    right &= clove_ballot(value & 1) == odd;
    right &= clove_peers(value, 2) == peers;
    right &= popcount(clove_lanes_below()) == lane;
    values[me] = value;
    clove_warp_barrier();
    passed[me] = right && values[me ^ (CLOVE_WARP - 1)] == CLOVE_VALUE(me ^ (CLOVE_WARP - 1));
}
