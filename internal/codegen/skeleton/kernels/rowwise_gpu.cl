// A group takes a few whole rows through every pass. In a reduction a team takes each
// row, and in the map the group reads its rows as a single line:
//
//     reductions   row 0:  0 1 0 1 0    map   row 0:  0 1 2 3 0
//                  row 1:  2 3 2 3 2          row 1:  1 2 3 0 1
//
// A pass hands its results to the later ones through global memory.

#define CLOVE_REDUCTION(S)                                                 \
    local clove_item##S shared##S[CLOVE_GROUP];                            \
    clove_item##S total##S = clove_identity##S(CLOVE_ARGS);                \
    CLOVE_FOLD_ROW(S, total##S, member, members)                           \
    CLOVE_TEAM_TOTAL(total##S, clove_combine##S, shared##S, 1)             \
    if (member == 0 && row < rows) clove_store##S(CLOVE_ARGS, row, 0, total##S); \
    barrier(CLK_GLOBAL_MEM_FENCE);

#define CLOVE_PASTE(name, pass) name##_##pass
#define CLOVE_OF_PASS(name, pass) CLOVE_PASTE(name, pass)
#define CLOVE_LAST(name) CLOVE_OF_PASS(name, CLOVE_REDUCTIONS)

// A group's line is short, so 32 bits hold a place in it.
#define CLOVE_DOWN_BY(i) ((mul_hi(i, (uint)multiplier) + (i)) >> (uint)shift)
#define CLOVE_AT(i) top + CLOVE_DOWN_BY(i), (i) - CLOVE_DOWN_BY(i) * (uint)columns

#define CLOVE_MAP_LINE(type, LOAD, STORE, width)                                                     \
    _Pragma("unroll 1") for (uint i = me * (width); i < length; i += 2 * CLOVE_GROUP * (width)) {    \
        const uint next = i + CLOVE_GROUP * (width);                                                 \
        type items[2];                                                                               \
        items[0] = LOAD(CLOVE_ARGS, CLOVE_AT(i));                                                    \
        if (next < length) items[1] = LOAD(CLOVE_ARGS, CLOVE_AT(next));                              \
        STORE(CLOVE_ARGS, CLOVE_AT(i), items[0]);                                                    \
        if (next < length) STORE(CLOVE_ARGS, CLOVE_AT(next), items[1]);                              \
    }

CLOVE_KERNEL clove_rowwise(CLOVE_PARAMS, ulong rows, ulong columns, ulong wide, ulong team_bits, ulong multiplier, ulong shift) {
    const uint me = get_local_id(0), members = 1u << team_bits, member = me & (members - 1), teams = CLOVE_GROUP >> team_bits;
    const clove_index top = (clove_index)get_group_id(0) * teams, row = top + (me >> team_bits);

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
    const uint length = min((clove_index)teams, (clove_index)rows - top) * (uint)columns;
#if CLOVE_WIDTH > 1
    if (wide == columns) {
        CLOVE_MAP_LINE(CLOVE_LAST(clove_wide), CLOVE_LAST(clove_load_wide), CLOVE_LAST(clove_store_wide), CLOVE_WIDTH)
        return;
    }
#endif
    CLOVE_MAP_LINE(CLOVE_LAST(clove_item), CLOVE_LAST(clove_load), CLOVE_LAST(clove_store), 1)
#endif
}
