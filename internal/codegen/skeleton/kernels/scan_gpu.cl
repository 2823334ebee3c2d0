// The table is flattened, and each row starts a segment, so rows of
// any length coalesce. A group takes a span of the table, a tile at a time. The tile
// passes through local memory, where each work-item scans a run of its own:
//
//     loads and stores   0 1 2 3 0 1 2 3 0 1 2 3
//     scanning           0 0 0 1 1 1 2 2 2 3 3 3
//
// One spare item after each run spreads the runs over the banks.
//
// If spans are whole rows, one pass is all it takes. Otherwise clove_scan_totals first
// sums each span up, and clove_scan_store starts each from the totals before it.

#define CLOVE_TILE (CLOVE_GROUP * CLOVE_ITEMS)
#define CLOVE_SLOT(i) ((i) + (i) / CLOVE_ITEMS)
#define CLOVE_VECTORS (CLOVE_ITEMS / CLOVE_WIDTH)

typedef struct {
    clove_item items[CLOVE_SLOT(CLOVE_TILE)];
    clove_partial partials[CLOVE_GROUP_SHARED];
#if CLOVE_SEGMENTED
    uchar starts[CLOVE_SLOT(CLOVE_TILE)];
#endif
} clove_tile;

// The first wide_count elements of the table may go through the wide hooks.
#define CLOVE_FLAT_PARAMS \
    ulong wide_count, ulong columns, ulong multiplier, ulong shift, global const clove_partial* clove_staged
#define CLOVE_FLAT_ARGS wide_count, columns, multiplier, shift, clove_staged

#if CLOVE_ONE_ROW
#define CLOVE_ROW(i) 0
#else
#define CLOVE_ROW(i) clove_divide(i, multiplier, shift)
#endif
#define CLOVE_COLUMN(i) ((i) - CLOVE_ROW(i) * (clove_index)columns)
#define CLOVE_HAS_RUN(length) ((uint)get_local_id(0) * CLOVE_ITEMS < (length))
#define CLOVE_IS_WIDE(first, length) ((first) + (length) <= (clove_index)wide_count)

// Past the end of a short tile, loads repeat the last one. With no branch between
// them, they are all in flight together.
CLOVE_INLINE void clove_load_tile(CLOVE_PARAMS, CLOVE_FLAT_PARAMS, local clove_tile* tile, clove_index first, uint length) {
    const uint me = get_local_id(0), used = (length + CLOVE_ITEMS - 1) / CLOVE_ITEMS * CLOVE_ITEMS;
#if CLOVE_WIDE
    if (CLOVE_IS_WIDE(first, length)) {
        clove_wide vectors[CLOVE_VECTORS];
#pragma unroll
        for (uint k = 0; k < CLOVE_VECTORS; k++) {
            const clove_index at = first + min((k * CLOVE_GROUP + me) * CLOVE_WIDTH, length - CLOVE_WIDTH);
            vectors[k] = clove_load_wide(CLOVE_ARGS, CLOVE_ROW(at), CLOVE_COLUMN(at));
        }
#pragma unroll
        for (uint k = 0; k < CLOVE_VECTORS; k++) {
            const uint slot = CLOVE_SLOT((k * CLOVE_GROUP + me) * CLOVE_WIDTH);
#pragma unroll
            for (int lane = 0; lane < CLOVE_WIDTH; lane++) tile->items[slot + lane] = clove_lane(&vectors[k], lane);
        }
    } else
#endif
#pragma unroll 1
        for (uint done = 0; done < used; done += CLOVE_BATCH * CLOVE_GROUP) {
            clove_item batch[CLOVE_BATCH];
#pragma unroll
            for (uint k = 0; k < CLOVE_BATCH; k++) {
                const clove_index at = first + min(done + k * CLOVE_GROUP + me, length - 1);
                batch[k] = CLOVE_LOAD(CLOVE_ROW(at), CLOVE_COLUMN(at));
            }
#pragma unroll
            for (uint k = 0; k < CLOVE_BATCH; k++) tile->items[CLOVE_SLOT(done + k * CLOVE_GROUP + me)] = batch[k];
        }
#if CLOVE_SEGMENTED
#pragma unroll 1
    for (uint done = 0; done < used; done += CLOVE_BATCH * CLOVE_GROUP) {
        bool batch[CLOVE_BATCH];
#pragma unroll
        for (uint k = 0; k < CLOVE_BATCH; k++) {
            const clove_index at = first + min(done + k * CLOVE_GROUP + me, length - 1);
            batch[k] = CLOVE_STARTS(CLOVE_ROW(at), CLOVE_COLUMN(at));
        }
#pragma unroll
        for (uint k = 0; k < CLOVE_BATCH; k++) {
            const uint i = done + k * CLOVE_GROUP + me;
            tile->starts[CLOVE_SLOT(i)] = batch[k] && i < length;
        }
    }
#endif
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}

// Bit k is set if item k of the caller's run starts a row or a segment.
CLOVE_INLINE uint clove_run_starts(CLOVE_FLAT_PARAMS, local const clove_tile* tile, clove_index first, uint length) {
    const uint me = get_local_id(0);
    if (!CLOVE_HAS_RUN(length)) return 0;
    uint starts = 0;
#if !CLOVE_ONE_ROW
    const clove_index column = CLOVE_COLUMN(first + me * CLOVE_ITEMS);
    for (clove_index k = column ? columns - column : 0; k < CLOVE_ITEMS; k += columns) starts |= 1u << k;
#endif
#if CLOVE_SEGMENTED
#pragma unroll
    for (uint k = 0; k < CLOVE_ITEMS; k++) starts |= (uint)tile->starts[me * (CLOVE_ITEMS + 1) + k] << k;
#endif
    return starts;
}

// Sums up the caller's run and, if storing, leaves its scan in the tile.
CLOVE_INLINE clove_partial clove_scan_run(CLOVE_PARAMS, local clove_tile* tile, uint starts, uint length, bool storing) {
    const uint me = get_local_id(0);
    local clove_item* run = tile->items + me * (CLOVE_ITEMS + 1);
    if (!CLOVE_HAS_RUN(length)) return CLOVE_NOTHING;
    for (uint k = length - me * CLOVE_ITEMS; k < CLOVE_ITEMS; k++) run[k] = CLOVE_IDENTITY;
    clove_item total = run[0];
#pragma unroll
    for (uint k = 1; k < CLOVE_ITEMS; k++) {
        const clove_item item = run[k];
        if (starts >> k & 1) total = item;
        else total = CLOVE_COMBINE(total, item);
        if (storing) run[k] = total;
    }
    return clove_partial_of(total, starts != 0);
}

// Completes the scan of the caller's run, given all that is before it.
CLOVE_INLINE void clove_finish_run(CLOVE_PARAMS, local clove_tile* tile, uint starts, uint length, clove_carry before) {
    if (!CLOVE_HAS_RUN(length)) return;
    local clove_item* run = tile->items + get_local_id(0) * (CLOVE_ITEMS + 1);
    clove_item previous = clove_after(CLOVE_ARGS, before, CLOVE_IDENTITY);
#pragma unroll
    for (uint k = 0; k < CLOVE_ITEMS; k++) {
        clove_item item = run[k];
        if (starts << (31 - k) == 0) item = clove_after(CLOVE_ARGS, before, item);
        if (starts >> k & 1) previous = CLOVE_IDENTITY;
        if (CLOVE_EXCLUSIVE) run[k] = previous;
        else run[k] = item;
        previous = item;
    }
}

CLOVE_INLINE void clove_store_tile(CLOVE_PARAMS, CLOVE_FLAT_PARAMS, local const clove_tile* tile, clove_index first,
                                   uint length, clove_carry before, clove_item last) {
    const uint me = get_local_id(0);
    barrier(CLK_LOCAL_MEM_FENCE);
#if CLOVE_WIDE && !CLOVE_GENERAL
    if (CLOVE_IS_WIDE(first, length)) {
#pragma unroll
        for (uint k = 0; k < CLOVE_VECTORS; k++) {
            const uint i = (k * CLOVE_GROUP + me) * CLOVE_WIDTH;
            if (i >= length) break;
            clove_wide vector;
#pragma unroll
            for (int lane = 0; lane < CLOVE_WIDTH; lane++) clove_set_lane(&vector, lane, tile->items[CLOVE_SLOT(i) + lane]);
            clove_store_wide(CLOVE_ARGS, CLOVE_ROW(first + i), CLOVE_COLUMN(first + i), vector);
        }
        return;
    }
#endif
    for (uint i = me; i < length; i += CLOVE_GROUP) {
#if CLOVE_GENERAL
        clove_item previous;
        if (i > 0) previous = tile->items[CLOVE_SLOT(i - 1)];
        else previous = clove_after(CLOVE_ARGS, before, CLOVE_IDENTITY);
#if CLOVE_SEGMENTED
        if (tile->starts[CLOVE_SLOT(i)]) previous = CLOVE_IDENTITY;
#endif
        clove_output(CLOVE_ARGS, 0, first + i, tile->items[CLOVE_SLOT(i)], previous, last);
#else
        clove_store(CLOVE_ARGS, CLOVE_ROW(first + i), CLOVE_COLUMN(first + i), tile->items[CLOVE_SLOT(i)]);
#endif
    }
}

#if !CLOVE_LOOK_BACK
CLOVE_KERNEL clove_scan_totals(CLOVE_PARAMS, ulong count, ulong span, global clove_partial* totals, CLOVE_FLAT_PARAMS) {
    local clove_tile tile;
    const clove_index end = min((get_group_id(0) + 1) * span, count);
    clove_partial tiles = CLOVE_NOTHING;
    for (clove_index first = get_group_id(0) * span; first < end; first += CLOVE_TILE) {
        const uint length = min(end - first, (clove_index)CLOVE_TILE);
        clove_load_tile(CLOVE_ARGS, CLOVE_FLAT_ARGS, &tile, first, length);
        const uint starts = clove_run_starts(CLOVE_FLAT_ARGS, &tile, first, length);
        const clove_partial run = clove_scan_run(CLOVE_ARGS, &tile, starts, length, false);
        tiles = CLOVE_JOIN(tiles, clove_group_scan(CLOVE_ARGS, tile.partials, run).all);
    }
    if (get_local_id(0) == 0) totals[get_group_id(0)] = tiles;
}
#endif

// There are no totals if spans are whole rows.
CLOVE_KERNEL clove_scan_store(CLOVE_PARAMS, ulong count, ulong span, global const clove_partial* totals, CLOVE_FLAT_PARAMS) {
    local clove_tile tile;
    const clove_index end = min((get_group_id(0) + 1) * span, count);
    clove_carry spans = clove_no_carry(CLOVE_ARGS);
    clove_item last = CLOVE_IDENTITY;
#if !CLOVE_LOOK_BACK
    spans = clove_outer_carry(CLOVE_ARGS, tile.partials, totals, totals ? get_num_groups(0) : 0, totals ? get_group_id(0) : 0,
                              get_local_id(0), CLOVE_GROUP, 1, &last);
#endif
    clove_partial tiles = CLOVE_NOTHING;
    for (clove_index first = get_group_id(0) * span; first < end; first += CLOVE_TILE) {
        const uint length = min(end - first, (clove_index)CLOVE_TILE);
        clove_load_tile(CLOVE_ARGS, CLOVE_FLAT_ARGS, &tile, first, length);
        const uint starts = clove_run_starts(CLOVE_FLAT_ARGS, &tile, first, length);
        const clove_prefix runs = clove_group_scan(CLOVE_ARGS, tile.partials, clove_scan_run(CLOVE_ARGS, &tile, starts, length, true));
        const clove_carry before = clove_run_carry(CLOVE_ARGS, spans, tiles, runs);
        clove_finish_run(CLOVE_ARGS, &tile, starts, length, before);
        clove_store_tile(CLOVE_ARGS, CLOVE_FLAT_ARGS, &tile, first, length, before, CLOVE_LAST ? last : CLOVE_IDENTITY);
        tiles = CLOVE_JOIN(tiles, runs.all);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
}
