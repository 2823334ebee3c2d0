// A map whose loads run down the rows and whose stores run along the columns. A
// group transposes one square tile in local memory, so that both coalesce:
//
//     load   0 4 8 c      store   0 1 2 3
//            1 5 9 d              4 5 6 7
//            2 6 a e              8 9 a b
//            3 7 b f              c d e f
//
// One spare item in each row spreads a column of the tile over the banks.

#define CLOVE_STEPS ((CLOVE_SIDE * CLOVE_SIDE + CLOVE_GROUP - 1) / CLOVE_GROUP)

CLOVE_KERNEL clove_map(CLOVE_PARAMS, ulong rows, ulong columns, ulong tiles_across) {
    local clove_item tile[CLOVE_SIDE][CLOVE_SIDE + 1];
    const clove_index top = (uint)get_group_id(0) / (uint)tiles_across * (clove_index)CLOVE_SIDE;
    const clove_index left = (uint)get_group_id(0) % (uint)tiles_across * (clove_index)CLOVE_SIDE;
    const uint height = min((clove_index)CLOVE_SIDE, (clove_index)rows - top);
    const uint width = min((clove_index)CLOVE_SIDE, (clove_index)columns - left);
    const uint me = get_local_id(0);

    if (height == CLOVE_SIDE && width == CLOVE_SIDE && CLOVE_SIDE * CLOVE_SIDE >= CLOVE_GROUP) {
#pragma unroll
        for (uint k = 0; k < CLOVE_STEPS; k++) {
            const uint r = (k * CLOVE_GROUP + me) % CLOVE_SIDE, c = (k * CLOVE_GROUP + me) / CLOVE_SIDE;
            tile[r][c] = clove_load(CLOVE_ARGS, top + r, left + c);
        }
    } else {
        for (uint i = me; i < width * CLOVE_SIDE; i += CLOVE_GROUP) {
            const uint r = i % CLOVE_SIDE, c = i / CLOVE_SIDE;
            if (r < height) tile[r][c] = clove_load(CLOVE_ARGS, top + r, left + c);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
#pragma unroll
    for (uint k = 0; k < CLOVE_STEPS; k++) {
        const uint r = (k * CLOVE_GROUP + me) / CLOVE_SIDE, c = (k * CLOVE_GROUP + me) % CLOVE_SIDE;
        if (r < height && c < width) clove_store(CLOVE_ARGS, top + r, left + c, tile[r][c]);
    }
}
