// One launch makes the passes of a loop. A barrier takes the place of each launch that they would need:
//
//     map, map │ reduction, map │ map │ swap   map, map │ reduction, map │ map │ swap   …
//
// CLOVE_PASS is a list of the macros below, each with the suffix of its hooks. The parts between two
// barriers start at different work-items, so that small ones run side by side. No result depends on how
// many groups take part.

#define CLOVE_FROM(first) ((me + all - first % all) % all)

#if CLOVE_VECTORS
#pragma clang diagnostic ignored "-Wpass-failed"
#define CLOVE_APART _Pragma("clang loop vectorize(assume_safety)")
#else
#define CLOVE_APART
#endif

#if CLOVE_GROUP == 1

#define CLOVE_SYNC
#define CLOVE_MAP(s, rows, columns, first, batch) \
    for (clove_index row = 0; row < rows; row++) { \
        CLOVE_APART \
        for (clove_index column = 0; column < columns; column++) \
            clove_store##s(CLOVE_ARGS, row, column, clove_load##s(CLOVE_ARGS, row, column)); \
    }

#else

#if CLOVE_GROUPS > 1
#define CLOVE_SYNC clove_meet(state, arrivals += groups);
#else
#define CLOVE_SYNC barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
#endif

#define CLOVE_MAP(s, rows, columns, first, batch) \
    _Pragma("unroll 1") for (clove_index i = CLOVE_FROM(first); i < rows * columns; i += batch * all) { \
        clove_item##s items[batch]; \
        _Pragma("unroll") for (int k = 0; k < batch; k++) { \
            const clove_index j = i + k * all < rows * columns ? i + k * all : i; \
            items[k] = clove_load##s(CLOVE_ARGS, j / columns, j % columns); \
        } \
        _Pragma("unroll") for (int k = 0; k < batch; k++) { \
            const clove_index j = i + k * all; \
            if (j < rows * columns) clove_store##s(CLOVE_ARGS, j / columns, j % columns, items[k]); \
        } \
    }

#endif

// A batch of loads is in flight together, and its own total keeps the rounding error of a long sum small.
#define CLOVE_TOTAL(s, row, columns, lane, lanes, batch) \
    _Pragma("unroll 1") for (clove_index start = lane; start < columns; start += batch * (lanes)) { \
        clove_item##s run = clove_identity##s(CLOVE_ARGS); \
        CLOVE_UNROLL for (clove_index k = 0; k < batch; k++) { \
            const clove_index column = start + k * (lanes); \
            const bool within = columns % (batch * (lanes)) == 0 || column < columns; \
            const clove_item##s term = clove_load##s(CLOVE_ARGS, row, within ? column : start); \
            if (within) run = clove_combine##s(CLOVE_ARGS, run, term); \
        } \
        total = clove_combine##s(CLOVE_ARGS, total, run); \
    }

#if CLOVE_GROUP == 1
#define CLOVE_UNROLL
#else
#define CLOVE_UNROLL _Pragma("unroll")
#endif

// A work-item takes whole rows.
#define CLOVE_FOLD(s, rows, columns, first, batch) \
    _Pragma("unroll 1") for (clove_index row = CLOVE_FROM(first); row < rows; row += all) { \
        clove_item##s total = clove_identity##s(CLOVE_ARGS); \
        CLOVE_TOTAL(s, row, columns, 0, 1, batch) \
        clove_store##s(CLOVE_ARGS, row, 0, total); \
    }

// The first lane gets the total of all lanes, which are so many work-items apart.
#define CLOVE_GATHER(s, lane, lanes, apart) { \
        local clove_item##s* totals = (local clove_item##s*)shared; \
        totals[here] = total; \
        for (clove_index rest = lanes / 2; rest > 0; rest /= 2) { \
            barrier(CLK_LOCAL_MEM_FENCE); \
            if (lane < rest) totals[here] = total = clove_combine##s(CLOVE_ARGS, total, totals[here + rest * (apart)]); \
        } \
        barrier(CLK_LOCAL_MEM_FENCE); \
    }

// Each row has several work-items of one group. If its memory runs down, neighbours take neighbouring rows.
#define CLOVE_FOLD_SHARED(s, rows, columns, first, batch, lanes, down) \
    for (clove_index top = (group + groups - first / CLOVE_GROUP % groups) % groups * (CLOVE_GROUP / lanes); top < rows; top += all / lanes) { \
        const clove_index row = top + (down ? here % (CLOVE_GROUP / lanes) : here / lanes); \
        const clove_index lane = down ? here / (CLOVE_GROUP / lanes) : here % lanes; \
        clove_item##s total = clove_identity##s(CLOVE_ARGS); \
        if (row < rows) { CLOVE_TOTAL(s, row, columns, lane, lanes, batch) } \
        CLOVE_GATHER(s, lane, lanes, down ? CLOVE_GROUP / lanes : 1) \
        if (row < rows && lane == 0) clove_store##s(CLOVE_ARGS, row, 0, total); \
    }

// Each row has several groups, whose totals meet at an offset in the state.
#define CLOVE_FOLD_SPLIT(s, rows, columns, batch, pieces, offset) { \
        global clove_item##s* partials = (global clove_item##s*)((global uchar*)state + offset); \
        for (clove_index task = group; task < rows * pieces; task += groups) { \
            clove_item##s total = clove_identity##s(CLOVE_ARGS); \
            CLOVE_TOTAL(s, task / pieces, columns, task % pieces * CLOVE_GROUP + here, pieces * CLOVE_GROUP, batch) \
            CLOVE_GATHER(s, here, CLOVE_GROUP, 1) \
            if (here == 0) partials[task] = total; \
        } \
        CLOVE_SYNC \
        for (clove_index row = group; row < rows; row += groups) { \
            clove_item##s total = clove_identity##s(CLOVE_ARGS); \
            if (here < pieces) total = partials[row * pieces + here]; \
            CLOVE_GATHER(s, here, pieces, 1) \
            if (here == 0) clove_store##s(CLOVE_ARGS, row, 0, total); \
        } \
    }

CLOVE_KERNEL clove_loop(CLOVE_PARAMS, global uint* state) {
#if CLOVE_SHARED_BYTES
    local ulong2 shared[(CLOVE_GROUP * CLOVE_SHARED_BYTES + 15) / 16];
#endif
#if CLOVE_GROUPS > 1
    local uint roll[2];
    clove_enrol(state, roll);
    const clove_index group = roll[0], groups = roll[1];
    uint arrivals = 0;
    if (groups == 0) return;
#else
    const clove_index group = 0, groups = 1;
#endif
    const clove_index here = get_local_id(0), me = group * CLOVE_GROUP + here, all = groups * CLOVE_GROUP;
    const int passes = CLOVE_PASSES;
    const clove_values given = args;
    for (int pass = 0; pass < passes; pass++) {
        clove_values args = given;
        CLOVE_COUNT(pass)
        CLOVE_PASS
        CLOVE_SWAP
    }
}
