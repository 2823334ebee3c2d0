// A work-item takes a band of rows, and each through every pass while it is in the cache. The
// last chunk ends with the row, so its first few lanes may repeat those of the one before:
//
//     0 0 0 0 1 1 1 1
//                 2 2 2 2     overlap = 2
//
// Sums have two levels, with at most CLOVE_RUN terms in the lower.

#define CLOVE_RUN 128
#define CLOVE_COLUMN(j) min((j) * CLOVE_WIDTH, columns - CLOVE_WIDTH)

// Runs EACH for the `work` of every chunk j, and AFTER_RUN now and then. A chunk is stored only after the next has been loaded.
#define CLOVE_SWEEP(P, S, EACH, AFTER_RUN) {                                                          \
    clove_work_##S waiting;                                                                           \
    for (ulong j = 0; j < chunks;) {                                                                  \
        _Pragma("unroll 1") for (const ulong end = min(j + CLOVE_RUN, chunks); j < end; j++) {        \
            clove_work_##S work = clove_pass_##S(CLOVE_ARGS, row, CLOVE_COLUMN(j), held, CLOVE_HANDED(P, j)); \
            if (j > 0) clove_store_##S(CLOVE_ARGS, row, (j - 1) * CLOVE_WIDTH, waiting);              \
            waiting = work;                                                                           \
            EACH                                                                                      \
            if (CLOVE_KEPT) work_##S[j] = work;                                                       \
        }                                                                                             \
        AFTER_RUN                                                                                     \
    }                                                                                                 \
    clove_store_##S(CLOVE_ARGS, row, columns - CLOVE_WIDTH, waiting);                                 \
}

#define CLOVE_WORK(S) clove_work_##S work_##S[CLOVE_KEPT ? CLOVE_EACH : 1];

#define CLOVE_TERMS(S)                                                           \
    CLOVE_CHUNK(S) terms = clove_terms_##S(work);                                \
    if (j + 1 == chunks) CLOVE_FOR(lane, CLOVE_WIDTH - 1)                        \
        CLOVE_SET_LANE(S, terms, lane, lane < overlap ? CLOVE_NOTHING(S) : CLOVE_LANE(S, terms, lane));

#define CLOVE_MAP(P, S) CLOVE_WORK(S) CLOVE_SWEEP(P, S, , )

#define CLOVE_REDUCE(P, S) CLOVE_WORK(S) {                                                            \
    CLOVE_CHUNK(S) all = CLOVE_NO_CHUNK(S), run = all;                                                \
    CLOVE_SWEEP(P, S, CLOVE_TERMS(S) run = CLOVE_JOIN_CHUNKS(S, run, terms);,                         \
                all = CLOVE_JOIN_CHUNKS(S, all, run); run = CLOVE_NO_CHUNK(S);)                       \
    _Pragma("unroll") for (int apart = CLOVE_WIDTH / 2; apart > 0; apart /= 2) {                      \
        CLOVE_FOR(lane, CLOVE_WIDTH) CLOVE_SET_LANE(S, run, lane, CLOVE_LANE(S, all, lane ^ apart));  \
        all = CLOVE_JOIN_CHUNKS(S, all, run);                                                         \
    }                                                                                                 \
    held = clove_finish_##S(CLOVE_ARGS, row, 0, held, CLOVE_LANE(S, all, 0));                         \
}

// In blocks of lanes that double in length, the upper half joins the last total of the lower. So
// each block starts from the very bits with which the one before ends, and a sum is monotone.
#define CLOVE_SCAN_CHUNK(S)                                                                           \
    CLOVE_CHUNK(S) before = CLOVE_NO_CHUNK(S);                                                        \
    _Pragma("unroll") for (int half_block = 1; half_block < CLOVE_WIDTH; half_block *= 2) {           \
        CLOVE_FOR(lane, CLOVE_WIDTH)                                                                  \
            CLOVE_SET_LANE(S, before, lane, lane & half_block ? CLOVE_LANE(S, terms, (lane & -half_block) - 1) : CLOVE_NOTHING(S)); \
        terms = CLOVE_JOIN_CHUNKS(S, before, terms);                                                  \
    }                                                                                                 \
    CLOVE_FOR(lane, CLOVE_WIDTH) CLOVE_SET_LANE(S, before, lane, CLOVE_LANE(S, previous, CLOVE_WIDTH - 1)); \
    if (j > 0) terms = CLOVE_JOIN_CHUNKS(S, before, terms);                                           \
    if (j + 1 == chunks && overlap) {                                                                 \
        CLOVE_CHUNK(S) both[2] = {previous, terms};                                                   \
        for (int lane = 0; lane < overlap; lane++) CLOVE_SET_LANE(S, both[1], lane, CLOVE_LANE(S, both[0], lane + CLOVE_WIDTH - overlap)); \
        terms = both[1];                                                                              \
    }                                                                                                 \
    work = clove_running_##S(previous = terms, work);

#define CLOVE_SCAN(P, S, monotone) CLOVE_WORK(S) {             \
    CLOVE_CHUNK(S) previous = CLOVE_NO_CHUNK(S);               \
    CLOVE_SWEEP(P, S, CLOVE_TERMS(S) CLOVE_SCAN_CHUNK(S), )    \
}

CLOVE_KERNEL clove_rowwise(CLOVE_PARAMS, ulong rows, ulong columns, ulong band) {
    const ulong chunks = (columns + CLOVE_WIDTH - 1) / CLOVE_WIDTH, top = get_global_id(0) * band;
    const int overlap = chunks * CLOVE_WIDTH - columns;
    const clove_work_0 work_0[1] = {{0}};
    for (ulong row = top; row < min(top + band, rows); row++) {
        clove_held held = clove_begin(CLOVE_ARGS, row, 0);
        CLOVE_PASSES
        clove_end(CLOVE_ARGS, row, 0, held);
    }
}
