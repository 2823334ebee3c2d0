// Sums by key on a GPU, for more bins than let each work-item have a table. A group
// shares one, for a window of the bins, and each window takes a group.
//
// In a step every work-item of a warp has one item. The first of those with
// equal keys adds up their weights, in order, and it alone adds to the table:
//
//     keys      7   2   7   5   7
//     weights   a   b   c   d   e
//     adds    a+c+e b       d
//
// The items of CLOVE_BATCH steps wait in local memory while the next are loaded. A group may have
// several warps, which wait for each other only to add to the table. Where the device has no
// warps, a group of up to 32 is a logical one.

#if CLOVE_WHOLE_WARPS
#define CLOVE_LANES CLOVE_WARP
#define CLOVE_WARP_BARRIER clove_warp_barrier()
#else
#define CLOVE_LANES CLOVE_GROUP
#define CLOVE_WARP_BARRIER barrier(CLK_LOCAL_MEM_FENCE)
#endif
#define CLOVE_WARPS (CLOVE_GROUP / CLOVE_LANES)

// The work-items of a step whose row of the table is the caller's.
CLOVE_INLINE clove_lane_mask clove_sharers(uint row, const local ushort* rows) {
#if CLOVE_WHOLE_WARPS
    return clove_peers(row, CLOVE_WINDOW_BITS);
#else
    uint sharers = 0;
#pragma unroll
    for (uint other = 0; other < CLOVE_LANES; other++) sharers |= rows[other] == row ? 1u << other : 0;
    return sharers;
#endif
}

// Adds some of a step's weights to a sum.
CLOVE_INLINE clove_sum clove_add_some(clove_sum sum, clove_lane_mask some, const local clove_sum* weights) {
    // Reading them all at once takes as long as waiting for a few in warp.
    if (popcount(some) > 4) {
#pragma unroll
        for (uint other = 1; other < CLOVE_LANES; other++) {
            const clove_sum weight = weights[other];
            if (some >> other & 1) sum = clove_add(sum, weight);
        }
        return sum;
    }
#pragma unroll 1
    for (; some != 0; some &= some - 1) sum = clove_add(sum, weights[CLOVE_MASK_BITS - 1 - clz(some & -some)]);
    return sum;
}

// Past the end it repeats the last item.
#define CLOVE_LOAD_BATCH(start) _Pragma("unroll") for (uint k = 0; k < CLOVE_BATCH; k++) \
    batch[k] = clove_load(CLOVE_ARGS, 0, min((start) + k * CLOVE_GROUP + me, end - 1));

// This many steps look for their sharers together, so that their waits overlap.
#define CLOVE_TOGETHER (CLOVE_WARPS > 1 ? CLOVE_BATCH : CLOVE_NVIDIA && CLOVE_BATCH >= 4 ? 4 : 1)

CLOVE_KERNEL clove_sum_by_key(CLOVE_PARAMS, ulong count, ulong wide, ulong bins, ulong span, global clove_sum* tables) {
    local clove_sum table[CLOVE_WINDOW], weights[CLOVE_BATCH][CLOVE_GROUP] __attribute__((aligned(16)));
    // An item that is not in the window has the row CLOVE_WINDOW.
    local ushort rows[CLOVE_BATCH][CLOVE_GROUP] __attribute__((aligned(16)));
    const uint me = get_local_id(0), lane = me % CLOVE_LANES, first_lane = me - lane;
    const uint windows = ((uint)bins + CLOVE_WINDOW - 1) / CLOVE_WINDOW;
    const uint split = (uint)get_group_id(0) / windows, low = (uint)get_group_id(0) % windows * CLOVE_WINDOW;
    const uint height = min((uint)bins - low, (uint)CLOVE_WINDOW);
    const clove_index first = split * span, end = min(first + span, count);

    clove_item batch[CLOVE_BATCH];
    CLOVE_LOAD_BATCH(first)
    for (uint row = me; row < height; row += CLOVE_GROUP) table[row] = clove_zero();
#pragma unroll 1
    for (clove_index done = first; done < end; done += CLOVE_BATCH * CLOVE_GROUP) {
#pragma unroll
        for (uint k = 0; k < CLOVE_BATCH; k++) {
            const ulong bin = clove_key(batch[k]);
            const bool present = done + k * CLOVE_GROUP + me < end;
            if (present && bin >= bins && low == 0) clove_reject(CLOVE_ARGS, batch[k]);
            rows[k][me] = present && bin - low < height ? (uint)bin - low : CLOVE_WINDOW;
            weights[k][me] = clove_weight(batch[k]);
        }
        if (done + CLOVE_BATCH * CLOVE_GROUP < end) CLOVE_LOAD_BATCH(done + CLOVE_BATCH * CLOVE_GROUP)
        CLOVE_WARP_BARRIER;

#pragma unroll 1
        for (uint step = 0; step < CLOVE_BATCH; step += CLOVE_TOGETHER) {
            uint row[CLOVE_TOGETHER];
            clove_lane_mask sharers[CLOVE_TOGETHER];
            clove_sum sums[CLOVE_TOGETHER];
#pragma unroll
            for (uint k = 0; k < CLOVE_TOGETHER; k++) {
                row[k] = rows[step + k][me];
                sums[k] = weights[step + k][me];
                sharers[k] = clove_sharers(row[k], rows[step + k] + first_lane);
            }
#pragma unroll
            for (uint k = 0; k < CLOVE_TOGETHER; k++) {
                const clove_lane_mask others = sharers[k] ^ CLOVE_LANE_BIT(lane);
                if (others & (CLOVE_LANE_BIT(lane) - 1)) row[k] = CLOVE_WINDOW;
                if (row[k] < CLOVE_WINDOW && others != 0) sums[k] = clove_add_some(sums[k], others, weights[step + k] + first_lane);
            }
#pragma unroll 1
            for (uint warp = 0; warp < CLOVE_WARPS; warp++) {
                if (CLOVE_WARPS > 1) barrier(CLK_LOCAL_MEM_FENCE);
                if (CLOVE_WARPS > 1 && warp != me / CLOVE_LANES) continue;
#pragma unroll
                for (uint k = 0; k < CLOVE_TOGETHER; k++) {
                    if (row[k] < CLOVE_WINDOW) table[row[k]] = clove_add(table[row[k]], sums[k]);
                    CLOVE_WARP_BARRIER;
                }
            }
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint row = me; row < height; row += CLOVE_GROUP) tables[split * bins + low + row] = table[row];
}
