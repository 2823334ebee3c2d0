// A group takes a few whole rows through every pass. In a reduction some work-items share each
// row, and in the map the group reads its rows flattened:
//
//     reductions   row 0:  0 1 0 1 0    map   row 0:  0 1 2 3 0
//                  row 1:  2 3 2 3 2          row 1:  1 2 3 0 1
//
// A pass hands its results to the later ones through global memory.

#define CLOVE_REDUCTION(S)                                                 \
    local clove_item##S shared##S[CLOVE_GROUP];                            \
    clove_item##S total##S = clove_identity##S(CLOVE_ARGS);                \
    CLOVE_FOLD_ROW(S, total##S, rank, per_row)                             \
    CLOVE_ROW_TOTAL(total##S, clove_combine##S, shared##S, 1)              \
    if (rank == 0 && row < rows) clove_store##S(CLOVE_ARGS, row, 0, total##S);   \
    barrier(CLK_GLOBAL_MEM_FENCE);

#define CLOVE_PASTE(name, pass) name##_##pass
#define CLOVE_OF_PASS(name, pass) CLOVE_PASTE(name, pass)
#define CLOVE_LAST(name) CLOVE_OF_PASS(name, CLOVE_REDUCTIONS)

// A group's rows are short, so 32 bits hold a place in them.
#define CLOVE_DOWN_BY(i) ((mul_hi(i, (uint)multiplier) + (i)) >> (uint)shift)
#define CLOVE_AT(i) top + CLOVE_DOWN_BY(i), (i) - CLOVE_DOWN_BY(i) * (uint)columns

#define CLOVE_MAP_FLAT(type, LOAD, STORE, width)                                                     \
    _Pragma("unroll 1") for (uint i = me * (width); i < length; i += 2 * CLOVE_GROUP * (width)) {    \
        const uint next = i + CLOVE_GROUP * (width);                                                 \
        type items[2];                                                                               \
        items[0] = LOAD(CLOVE_ARGS, CLOVE_AT(i));                                                    \
        if (next < length) items[1] = LOAD(CLOVE_ARGS, CLOVE_AT(next));                              \
        STORE(CLOVE_ARGS, CLOVE_AT(i), items[0]);                                                    \
        if (next < length) STORE(CLOVE_ARGS, CLOVE_AT(next), items[1]);                              \
    }

CLOVE_KERNEL clove_rowwise(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong rank_bits, ulong multiplier, ulong shift) {
    const uint me = get_local_id(0), per_row = 1u << rank_bits, rank = me & (per_row - 1), group_rows = CLOVE_GROUP >> rank_bits;
    const clove_index top = (clove_index)get_group_id(0) * group_rows, row = top + (me >> rank_bits);

    CLOVE_REDUCTION(_0)
#if CLOVE_REDUCTIONS > 1
    CLOVE_REDUCTION(_1)
#endif
#if CLOVE_REDUCTIONS > 2
    CLOVE_REDUCTION(_2)
#endif
#if CLOVE_REDUCTIONS > 3
    CLOVE_REDUCTION(_3)
#endif

#if CLOVE_MAP
    const uint length = min((clove_index)group_rows, (clove_index)rows - top) * (uint)columns;
#if CLOVE_WIDTH > 1
    if (wide == columns) {
        CLOVE_MAP_FLAT(CLOVE_LAST(clove_wide), CLOVE_LAST(clove_load_wide), CLOVE_LAST(clove_store_wide), CLOVE_WIDTH)
        return;
    }
#endif
    CLOVE_MAP_FLAT(CLOVE_LAST(clove_item), CLOVE_LAST(clove_load), CLOVE_LAST(clove_store), 1)
#endif
}
