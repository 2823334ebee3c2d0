// What both tiers of the passes along rows share. CLOVE_PASSES lists them, each as one of
//
//     CLOVE_MAP(P, S)   CLOVE_REDUCE(P, S)   CLOVE_SCAN(P, S, monotone)
//
// where S is its number, from 1, and P that of the one before. A chunk is CLOVE_WIDTH neighbours in a row.
// A clove_held has what is known of the whole row, and a clove_work_S what a pass computes of one chunk.
// Unless CLOVE_KEPT, a pass ignores the work of the one before.
//
//     clove_held   clove_begin(row, 0)
//     clove_work_S clove_pass_S(row, column, held, clove_work_P)
//     void         clove_store_S(row, column, clove_work_S)
//     void         clove_end(row, 0, held)                          stores what there is one of for each row
//
// A reduction or a scan also has the item, lanes, identity and combine of any other, with _S, and
//
//     a chunk of items clove_terms_S(clove_work_S)
//     clove_held       clove_finish_S(row, 0, held, total)          after a reduction
//     clove_work_S     clove_running_S(a chunk of totals, work)     after a scan

#define CLOVE_FOR(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define CLOVE_NOTHING(S) clove_identity_##S(CLOVE_ARGS)
#define CLOVE_JOIN(S, a, b) clove_combine_##S(CLOVE_ARGS, a, b)

#if CLOVE_WIDTH > 1
#define CLOVE_CHUNK(S) clove_wide_##S
#define CLOVE_NO_CHUNK(S) clove_identity_wide_##S(CLOVE_ARGS)
#define CLOVE_JOIN_CHUNKS(S, a, b) clove_combine_wide_##S(CLOVE_ARGS, a, b)
#define CLOVE_LANE(S, chunk, lane) clove_lane_##S(&(chunk), lane)
#define CLOVE_SET_LANE(S, chunk, lane, item) clove_set_lane_##S(&(chunk), lane, item)
#else
#define CLOVE_CHUNK(S) clove_item_##S
#define CLOVE_NO_CHUNK CLOVE_NOTHING
#define CLOVE_JOIN_CHUNKS CLOVE_JOIN
#define CLOVE_LANE(S, chunk, lane) (chunk)
#define CLOVE_SET_LANE(S, chunk, lane, item) (chunk) = (item)
#endif

#if CLOVE_KEPT
#define CLOVE_HANDED(P, j) work_##P[P ? (j) : 0]
#else
#define CLOVE_HANDED(P, j) ((clove_work_##P){0})
#endif
