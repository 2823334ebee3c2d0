// The two halves of a reduction on a GPU: within a work-item, and then among the per_row
// work-items that share its row, which are numbered by their rank.
// All work-items of a group go through each together.

// Folds LOAD(row, i) into total for i from first to end.
#if CLOVE_WHOLE_WARPS && CLOVE_BATCH == 1
// A heavy load may loop. A lane that ends its loop early would go on to the next load by
// itself, and the warp would never run as one again. The vote makes it wait.
#define CLOVE_FOLD(type, total, COMBINE, LOAD, row, first, end, step) {                              \
    _Pragma("unroll 1") for (clove_index i = first; clove_ballot(i < (end)); i += (step))            \
        if (i < (end)) total = COMBINE(CLOVE_ARGS, total, LOAD(CLOVE_ARGS, row, i));                 \
}
#else
// Loads come in batches, and past the end they repeat the batch's first. With no branch between
// them, they are all in flight together, which is most of the speed of short rows.
#define CLOVE_FOLD(type, total, COMBINE, LOAD, row, first, end, step) {                              \
    _Pragma("unroll 1") for (clove_index i = first; i < (end); i += CLOVE_BATCH * (step)) {          \
        type batch[CLOVE_BATCH];                                                                     \
        _Pragma("unroll") for (int k = 0; k < CLOVE_BATCH; k++)                                      \
            batch[k] = LOAD(CLOVE_ARGS, row, i + k * (step) < (end) ? i + k * (step) : i);           \
        _Pragma("unroll") for (int k = 0; k < CLOVE_BATCH; k++)                                      \
            if (i + k * (step) < (end)) total = COMBINE(CLOVE_ARGS, total, batch[k]);                \
    }                                                                                                \
}
#endif

// Gives rank 0 the total of a row, whose work-items have local ids `apart` apart. About the
// square root of their number gather the others' totals first. That takes two barriers where
// a tree takes eight, and none in a loop, which PoCL is slow to compile.
#define CLOVE_ROW_TOTAL(total, COMBINE, shared, apart) {                                    \
    const uint at = get_local_id(0), leaders = 1u << (uint)rank_bits / 2;                   \
    if (rank >= leaders) shared[at] = total;                                                \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    if (rank < leaders) {                                                                   \
        for (uint k = leaders; k < per_row; k += leaders) total = COMBINE(CLOVE_ARGS, total, shared[at + k * (apart)]); \
        if (rank > 0) shared[at] = total;                                                   \
    }                                                                                       \
    barrier(CLK_LOCAL_MEM_FENCE);                                                           \
    if (rank == 0)                                                                          \
        for (uint k = 1; k < leaders; k++) total = COMBINE(CLOVE_ARGS, total, shared[at + k * (apart)]); \
}

// Folds a work-item's share of the columns of `row` into total.
#if CLOVE_WIDTH > 1
#define CLOVE_FOLD_WIDE(total, first, step) {                                                   \
    clove_wide lanes = clove_identity_wide(CLOVE_ARGS);                                         \
    CLOVE_FOLD(clove_wide, lanes, clove_combine_wide, clove_load_wide, row,                     \
               (first) * CLOVE_WIDTH, row < rows ? (clove_index)wide : 0, (step) * CLOVE_WIDTH) \
    _Pragma("unroll") for (int lane = 0; lane < CLOVE_WIDTH; lane++)                            \
        total = clove_combine(CLOVE_ARGS, total, clove_lane(&lanes, lane));                     \
}
#else
#define CLOVE_FOLD_WIDE(total, first, step)
#endif
#define CLOVE_FOLD_ROW(total, first, step) {                                                    \
    if (wide) CLOVE_FOLD_WIDE(total, first, step);                                              \
    CLOVE_FOLD(clove_item, total, clove_combine, clove_load, row,                               \
               (clove_index)wide + (first), row < rows ? (clove_index)columns : 0, step)        \
}
