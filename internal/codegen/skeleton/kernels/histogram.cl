// What counts and sums by key share: a group's walk over the columns from `first` up
// to `end`, a batch of loads at a time. VISIT(item, bin) gets those whose key is a bin.

#define CLOVE_SORT_OUT(loaded, VISIT) {             \
    const clove_item item = loaded;                 \
    const ulong bin = clove_key(item);              \
    if (bin < bins) { VISIT(item, bin); }           \
    else clove_reject(CLOVE_ARGS, item);            \
}

#if CLOVE_WIDTH > 1 && CLOVE_VECTORS > 0
#define CLOVE_WALK_WIDE(end, VISIT)                                                                          \
    for (; done + CLOVE_VECTORS * CLOVE_GROUP * CLOVE_WIDTH <= min(end, (clove_index)wide);                  \
         done += CLOVE_VECTORS * CLOVE_GROUP * CLOVE_WIDTH) {                                                \
        clove_wide vectors[CLOVE_VECTORS];                                                                   \
        _Pragma("unroll") for (uint k = 0; k < CLOVE_VECTORS; k++)                                           \
            vectors[k] = clove_load_wide(CLOVE_ARGS, 0, done + (k * CLOVE_GROUP + me) * CLOVE_WIDTH);        \
        _Pragma("unroll") for (uint k = 0; k < CLOVE_VECTORS; k++)                                           \
            _Pragma("unroll") for (int lane = 0; lane < CLOVE_WIDTH; lane++)                                 \
                CLOVE_SORT_OUT(clove_lane(&vectors[k], lane), VISIT)                                         \
    }
#else
#define CLOVE_WALK_WIDE(end, VISIT)
#endif

#define CLOVE_WALK(first, end, VISIT) {                                                                      \
    const uint me = get_local_id(0);                                                                         \
    clove_index done = first;                                                                                \
    CLOVE_WALK_WIDE(end, VISIT)                                                                              \
    for (; CLOVE_BATCH > 1 && done + CLOVE_BATCH * CLOVE_GROUP <= end; done += CLOVE_BATCH * CLOVE_GROUP) {  \
        clove_item batch[CLOVE_BATCH];                                                                       \
        _Pragma("unroll") for (uint k = 0; k < CLOVE_BATCH; k++)                                             \
            batch[k] = clove_load(CLOVE_ARGS, 0, done + k * CLOVE_GROUP + me);                               \
        _Pragma("unroll") for (uint k = 0; k < CLOVE_BATCH; k++) CLOVE_SORT_OUT(batch[k], VISIT)             \
    }                                                                                                        \
    _Pragma("unroll 1") for (done += me; done < end; done += CLOVE_GROUP)                                    \
        CLOVE_SORT_OUT(clove_load(CLOVE_ARGS, 0, done), VISIT)                                               \
}
