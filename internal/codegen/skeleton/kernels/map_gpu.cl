// A group takes one tile of the flattened table. In a whole tile of
// aligned data each work-item takes a run of CLOVE_WIDTH elements:
//
//     0 0 0 0 1 1 1 1 2 2 2 2 …
//
// Elsewhere it takes every CLOVE_GROUP-th, which coalesces at any alignment:
//
//     0 1 2 … 0 1 2 … 0 1 2 … 0 1 2 …
//
// Several loads come before the first store, to keep them in flight together.

// Each argument adds about 1% to the cost of a launch.
#if CLOVE_ONE_ROW
#define CLOVE_ROW_PARAMS
#define CLOVE_AT(i) 0, (i)
#else
#define CLOVE_ROW_PARAMS , ulong columns, ulong multiplier, ulong shift
#define CLOVE_ROW(i) clove_divide(i, multiplier, shift)
#define CLOVE_AT(i) CLOVE_ROW(i), (i) - CLOVE_ROW(i) * (clove_index)columns
#endif

#if CLOVE_BORDER
#define CLOVE_BORDER_PARAMS , ulong border
#else
#define CLOVE_BORDER_PARAMS
#endif

CLOVE_KERNEL clove_map(CLOVE_PARAMS, ulong count, ulong wide_count CLOVE_ROW_PARAMS CLOVE_BORDER_PARAMS) {
    const clove_index me = get_local_id(0);
    clove_index group = get_group_id(0);
#if CLOVE_BORDER
    // The first groups take the border, whose code is slower.
    if (group * CLOVE_GROUP < (clove_index)border) {
        if (group * CLOVE_GROUP + me < (clove_index)border) clove_border(CLOVE_ARGS, group * CLOVE_GROUP + me);
        return;
    }
    group -= ((clove_index)border + CLOVE_GROUP - 1) / CLOVE_GROUP;
#endif
    const clove_index tile = group * (CLOVE_GROUP * CLOVE_ITEMS);

#if CLOVE_WIDTH > 1
    if (tile + CLOVE_GROUP * CLOVE_ITEMS <= (clove_index)wide_count) {
        clove_wide runs[CLOVE_ITEMS / CLOVE_WIDTH];
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS / CLOVE_WIDTH; k++) {
            const clove_index i = tile + (k * CLOVE_GROUP + me) * CLOVE_WIDTH;
            runs[k] = clove_load_wide(CLOVE_ARGS, CLOVE_AT(i));
        }
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS / CLOVE_WIDTH; k++) {
            const clove_index i = tile + (k * CLOVE_GROUP + me) * CLOVE_WIDTH;
            clove_store_wide(CLOVE_ARGS, CLOVE_AT(i), runs[k]);
        }
        return;
    }
#endif

#if CLOVE_BATCH > 1
    if (tile + CLOVE_GROUP * CLOVE_ITEMS <= (clove_index)count) {
#pragma unroll 1
        for (int first = 0; first < CLOVE_ITEMS; first += CLOVE_BATCH) {
            clove_item items[CLOVE_BATCH];
#pragma unroll
            for (int k = 0; k < CLOVE_BATCH; k++) {
                const clove_index i = tile + (first + k) * CLOVE_GROUP + me;
                items[k] = clove_load(CLOVE_ARGS, CLOVE_AT(i));
            }
#pragma unroll
            for (int k = 0; k < CLOVE_BATCH; k++) {
                const clove_index i = tile + (first + k) * CLOVE_GROUP + me;
                clove_store(CLOVE_ARGS, CLOVE_AT(i), items[k]);
            }
        }
        return;
    }
#endif

#pragma unroll 1
    for (int k = 0; k < CLOVE_ITEMS; k++) {
        const clove_index i = tile + k * CLOVE_GROUP + me;
        if (i < (clove_index)count)
            clove_store(CLOVE_ARGS, CLOVE_AT(i), clove_load(CLOVE_ARGS, CLOVE_AT(i)));
    }
}
