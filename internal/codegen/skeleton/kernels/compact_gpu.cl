// A group takes one tile. clove_mark packs its marks into words. clove_compact turns
// them into a list of places in local memory, and then walks the list, so that stores
// coalesce at any density and unmarked items are never loaded:
//
//     marks    0 1 1 0 0 1 0 1
//     places   1 2 5 7 | 0 3 4 6    (the second part only for a partition)

#define CLOVE_TILE_WORDS (CLOVE_TILE / 32)
#define CLOVE_OWN_WORDS (CLOVE_TILE_WORDS / CLOVE_GROUP)

// Returns the sum of `mine` over the group's earlier work-items, and sets *all to its
// sum over all of them.
CLOVE_INLINE uint clove_count_before(local uint* shared, uint mine, uint* all) {
    const uint me = get_local_id(0);
    uint sum = mine;
#if CLOVE_WHOLE_WARPS
    sum = clove_warp_sum(sum, me % CLOVE_WARP);
    if (me % CLOVE_WARP == CLOVE_WARP - 1) shared[me / CLOVE_WARP] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    *all = 0;
#pragma unroll
    for (uint warp = 0; warp < CLOVE_GROUP / CLOVE_WARP; warp++) {
        if (warp == me / CLOVE_WARP) sum += *all;
        *all += shared[warp];
    }
#else
    shared[me] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint distance = 1; distance < CLOVE_GROUP; distance *= 4) {
#pragma unroll
        for (uint k = 1; k < 4; k++)
            if (me >= k * distance) sum += shared[me - k * distance];
        barrier(CLK_LOCAL_MEM_FENCE);
        shared[me] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    *all = shared[CLOVE_GROUP - 1];
#endif
    return sum - mine;
}

#if CLOVE_MARKING

// Piece p of a tile is the marks of one load. Those that make up a word are a column
// of this array, whose spare items spread the rows over the banks.
#define CLOVE_PIECE(p, width) pieces[(p) % (32 / (width))][(p) / (32 / (width))]

CLOVE_KERNEL clove_mark(CLOVE_PARAMS, ulong count, ulong wide, global uint* marks, global long* counts) {
    local ushort pieces[32][CLOVE_TILE_WORDS + 2];
    local uint shared[CLOVE_GROUP];
    const uint me = get_local_id(0);
    const clove_index first = (clove_index)get_group_id(0) * CLOVE_TILE;
    const uint length = min((clove_index)count - first, (clove_index)CLOVE_TILE);
    const bool whole = CLOVE_WIDTH > 1 && first + CLOVE_TILE <= (clove_index)wide;

#if CLOVE_WIDTH > 1
    if (whole) {
#pragma unroll 1
        for (uint done = 0; done < CLOVE_TILE / CLOVE_WIDTH; done += CLOVE_VECTORS * CLOVE_GROUP) {
            clove_wide vectors[CLOVE_VECTORS];
#pragma unroll
            for (uint k = 0; k < CLOVE_VECTORS; k++)
                vectors[k] = clove_load_wide(CLOVE_ARGS, 0, first + (done + k * CLOVE_GROUP + me) * CLOVE_WIDTH);
#pragma unroll
            for (uint k = 0; k < CLOVE_VECTORS; k++) {
                uint piece = 0;
#pragma unroll
                for (int lane = 0; lane < CLOVE_WIDTH; lane++) piece |= (uint)clove_marked(clove_lane(&vectors[k], lane)) << lane;
                CLOVE_PIECE(done + k * CLOVE_GROUP + me, CLOVE_WIDTH) = piece;
            }
        }
    } else
#endif
#pragma unroll 1
        for (uint done = 0; done < (length + 31) / 32 * 32; done += CLOVE_BATCH * CLOVE_GROUP) {
            clove_item batch[CLOVE_BATCH];
#pragma unroll
            for (uint k = 0; k < CLOVE_BATCH; k++)
                batch[k] = clove_load(CLOVE_ARGS, 0, first + min(done + k * CLOVE_GROUP + me, length - 1));
#pragma unroll
            for (uint k = 0; k < CLOVE_BATCH; k++) {
                const uint i = done + k * CLOVE_GROUP + me;
                CLOVE_PIECE(i, 1) = clove_marked(batch[k]) & (i < length);
            }
        }
    barrier(CLK_LOCAL_MEM_FENCE);

    uint marked = 0, all;
    for (uint w = me; w < CLOVE_TILE_WORDS; w += CLOVE_GROUP) {
        uint word = 0;
        if (whole) {
#pragma unroll
            for (uint p = 0; p < 32 / CLOVE_WIDTH; p++) word |= (uint)pieces[p][w] << p * CLOVE_WIDTH;
        } else if (w * 32 < length) {
#pragma unroll
            for (uint p = 0; p < 32; p++) word |= (uint)pieces[p][w] << p;
        }
        marks[first / 32 + w] = word;
        marked += popcount(word);
    }
    clove_count_before(shared, marked, &all);
    if (me == 0) counts[get_group_id(0)] = all;
}

#else

// Lists the places of a word's set bits, which start at `place`, from list[at] on.
CLOVE_INLINE void clove_list(local ushort* list, uint at, uint word, uint place) {
    for (at += popcount(word); word; word ^= 1u << (31 - clz(word))) list[--at] = place + 31 - clz(word);
}

// Moves the items at `length` places of a tile to consecutive positions. The first
// work-items skip one step, which aligns the others' stores with memory transactions.
CLOVE_INLINE void clove_move(CLOVE_PARAMS, local const ushort* places, int length, clove_index first, clove_index position) {
#pragma unroll 1
    for (int done = (int)get_local_id(0) - (int)(position % 32); done < length && length > 0; done += CLOVE_BATCH * CLOVE_GROUP) {
        clove_item batch[CLOVE_BATCH];
#pragma unroll
        for (int k = 0; k < CLOVE_BATCH; k++)
            batch[k] = clove_load(CLOVE_ARGS, 0, first + places[clamp(done + k * CLOVE_GROUP, 0, length - 1)]);
#pragma unroll
        for (int k = 0; k < CLOVE_BATCH; k++) {
            const uint i = done + k * CLOVE_GROUP;
            if (i < (uint)length) clove_store(CLOVE_ARGS, 0, position + i, batch[k]);
        }
    }
}

CLOVE_KERNEL clove_compact(CLOVE_PARAMS, ulong count, global const uint* marks, global const long* ends) {
    local ushort places[CLOVE_TILE];
    local uint shared[CLOVE_GROUP];
    // The tiles that were marked last may still be in the cache.
    const uint me = get_local_id(0), tile = get_num_groups(0) - 1 - get_group_id(0);
    const clove_index first = (clove_index)tile * CLOVE_TILE, position = tile ? ends[tile - 1] : 0;

    uint words[CLOVE_OWN_WORDS], mine = 0, kept;
    for (uint k = 0; k < CLOVE_OWN_WORDS; k++) {
        words[k] = marks[first / 32 + me * CLOVE_OWN_WORDS + k];
        mine += popcount(words[k]);
    }
    uint before = clove_count_before(shared, mine, &kept);
    for (uint k = 0; k < CLOVE_OWN_WORDS; k++) {
        const uint place = (me * CLOVE_OWN_WORDS + k) * 32;
        clove_list(places, before, words[k], place);
        if (CLOVE_PARTITION) clove_list(places, kept + place - before, ~words[k], place);
        before += popcount(words[k]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    clove_move(CLOVE_ARGS, places, kept, first, position);
#if CLOVE_PARTITION
    const uint length = min((clove_index)count - first, (clove_index)CLOVE_TILE);
    clove_move(CLOVE_ARGS, places + kept, length - kept, first, ends[get_num_groups(0) - 1] + first - position);
#endif
}

#endif
