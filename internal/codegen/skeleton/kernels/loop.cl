// One work-group makes the passes of a loop. A barrier takes the place of each launch:
//
//     map, map │ reduction │ map │ swap   map, map │ reduction │ map │ swap   …
//
// CLOVE_PASS is a list of the macros below, each with the suffix of its hooks.

#if CLOVE_GROUP == 1

#define CLOVE_SYNC
#define CLOVE_MAP(s, rows, columns, first, batch) \
    for (clove_index row = 0; row < rows; row++) { \
        CLOVE_APART \
        for (clove_index column = 0; column < columns; column++) \
            clove_store##s(CLOVE_ARGS, row, column, clove_load##s(CLOVE_ARGS, row, column)); \
    }

#else

#define CLOVE_SYNC barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
// The maps of one step start at different work-items, so that small ones run side by side.
#define CLOVE_MAP(s, rows, columns, first, batch) \
    for (clove_index i = (me - first) % CLOVE_GROUP; i < rows * columns; i += batch * CLOVE_GROUP) { \
        clove_item##s items[batch]; \
        _Pragma("unroll") for (int k = 0; k < batch; k++) { \
            const clove_index j = i + k * CLOVE_GROUP < rows * columns ? i + k * CLOVE_GROUP : i; \
            items[k] = clove_load##s(CLOVE_ARGS, j / columns, j % columns); \
        } \
        _Pragma("unroll") for (int k = 0; k < batch; k++) { \
            const clove_index j = i + k * CLOVE_GROUP; \
            if (j < rows * columns) clove_store##s(CLOVE_ARGS, j / columns, j % columns, items[k]); \
        } \
    }

#endif

#if CLOVE_VECTORS
#pragma clang diagnostic ignored "-Wpass-failed"
#define CLOVE_APART _Pragma("clang loop vectorize(assume_safety)")
#else
#define CLOVE_APART
#endif

// Runs of 64 terms keep the rounding error of a long sum small.
#define CLOVE_TOTAL(s, row, columns, lane, lanes) \
    for (clove_index start = lane; start < columns; start += 64 * lanes) { \
        clove_item##s run = clove_identity##s(CLOVE_ARGS); \
        for (clove_index column = start; column < columns && column < start + 64 * lanes; column += lanes) \
            run = clove_combine##s(CLOVE_ARGS, run, clove_load##s(CLOVE_ARGS, row, column)); \
        total = clove_combine##s(CLOVE_ARGS, total, run); \
    }

// A work-item takes whole rows.
#define CLOVE_FOLD(s, rows, columns) \
    for (clove_index row = me; row < rows; row += CLOVE_GROUP) { \
        clove_item##s total = clove_identity##s(CLOVE_ARGS); \
        CLOVE_TOTAL(s, row, columns, 0, 1) \
        clove_store##s(CLOVE_ARGS, row, 0, total); \
    }

// Each row has several work-items, whose totals meet in local memory.
#define CLOVE_FOLD_SHARED(s, rows, columns, lanes) { \
        local clove_item##s* totals = (local clove_item##s*)shared; \
        const clove_index row = me / lanes, lane = me % lanes; \
        clove_item##s total = clove_identity##s(CLOVE_ARGS); \
        if (row < rows) CLOVE_TOTAL(s, row, columns, lane, lanes) \
        totals[me] = total; \
        for (clove_index apart = lanes / 2; apart > 0; apart /= 2) { \
            barrier(CLK_LOCAL_MEM_FENCE); \
            if (lane < apart) totals[me] = clove_combine##s(CLOVE_ARGS, totals[me], totals[me + apart]); \
        } \
        if (row < rows && lane == 0) clove_store##s(CLOVE_ARGS, row, 0, totals[me]); \
    }

CLOVE_KERNEL clove_loop(CLOVE_PARAMS) {
#if CLOVE_SHARED_BYTES
    local ulong2 shared[(CLOVE_GROUP * CLOVE_SHARED_BYTES + 15) / 16];
#endif
    const clove_index me = get_local_id(0);
    const int passes = CLOVE_PASSES;
    const clove_values given = args;
    for (int pass = 0; pass < passes; pass++) {
        clove_values args = given;
        CLOVE_COUNT(pass)
        CLOVE_PASS
        CLOVE_SWAP
    }
}
