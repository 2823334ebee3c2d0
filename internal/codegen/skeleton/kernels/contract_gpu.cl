// A group takes a tile of rows over a split of the columns, and a work-item CLOVE_EACH_HEIGHT by
// CLOVE_EACH_WIDTH of those rows, in registers. For CLOVE_DEPTH columns at a time, the group
// computes each side's items once, into local memory:
//
//                   right[k][0] … right[k][width]
//     left[k][0]    total  total  …
//     …
//     left[k][height]
//
// Rows past an edge repeat the last.

#define CLOVE_EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define CLOVE_EACH_TOTAL CLOVE_EACH(i, CLOVE_EACH_HEIGHT) CLOVE_EACH(j, CLOVE_EACH_WIDTH)
#define CLOVE_TILE_HEIGHT (CLOVE_GROUP / CLOVE_ACROSS * CLOVE_EACH_HEIGHT)
#define CLOVE_TILE_WIDTH (CLOVE_ACROSS * CLOVE_EACH_WIDTH)
// The terms in a chain of additions.
#define CLOVE_RUN 256

// Neighbouring work-items load neighbouring memory. Where that is along the columns, spare items spread their stores over the banks.
#define CLOVE_PITCH(SIDE, lines) ((lines) + (CLOVE_##SIDE##_ALONG && (lines) >= 16 ? 4 : 0))
#define CLOVE_STAGE(SIDE, side, lines, row_of_line)                                                        \
    CLOVE_EACH(step, (CLOVE_DEPTH * (lines) + CLOVE_GROUP - 1) / CLOVE_GROUP) {                            \
        const uint at = step * CLOVE_GROUP + me;                                                           \
        const uint line = CLOVE_##SIDE##_ALONG ? at / CLOVE_DEPTH : at % (lines);                          \
        const uint k = CLOVE_##SIDE##_ALONG ? at % CLOVE_DEPTH : at / (lines);                             \
        if (CLOVE_DEPTH * (lines) >= CLOVE_GROUP || at < CLOVE_DEPTH * (lines))                            \
            side[k][line] = clove_load_##side(CLOVE_ARGS, origin + (row_of_line), start + min(k, slab - 1)); \
    }

CLOVE_KERNEL clove_contract(CLOVE_PARAMS, ulong long_height, ulong long_width, ulong columns, ulong span, ulong splits,
                            global clove_item* partials) {
    local clove_left left[CLOVE_DEPTH][CLOVE_PITCH(LEFT, CLOVE_TILE_HEIGHT)] __attribute__((aligned(16)));
#if CLOVE_RIGHT
    local clove_right right[CLOVE_DEPTH][CLOVE_PITCH(RIGHT, CLOVE_TILE_WIDTH)] __attribute__((aligned(16)));
#endif
    const clove_index height = long_height, width = long_width;
    const uint across = (width + CLOVE_TILE_WIDTH - 1) / CLOVE_TILE_WIDTH, down = (height + CLOVE_TILE_HEIGHT - 1) / CLOVE_TILE_HEIGHT;
    const uint me = get_local_id(0), group = get_group_id(0), layer = group / across / down, split = layer % (uint)splits;
    const uint x = me % CLOVE_ACROSS * CLOVE_EACH_WIDTH, y = me / CLOVE_ACROSS * CLOVE_EACH_HEIGHT;
    const clove_index origin = layer / (uint)splits * height * width;
    const clove_index top = (clove_index)(group / across % down) * CLOVE_TILE_HEIGHT, edge = (clove_index)(group % across) * CLOVE_TILE_WIDTH;
    const clove_index first = split * (clove_index)span, end = min(first + (clove_index)span, (clove_index)columns);

    clove_item totals[CLOVE_EACH_HEIGHT][CLOVE_EACH_WIDTH], runs[CLOVE_EACH_HEIGHT][CLOVE_EACH_WIDTH];
    CLOVE_EACH_TOTAL totals[i][j] = runs[i][j] = clove_identity(CLOVE_ARGS);
#pragma unroll 1
    for (clove_index start = first; start < end; start += CLOVE_DEPTH) {
        const uint slab = min(end - start, (clove_index)CLOVE_DEPTH);
        CLOVE_STAGE(LEFT, left, CLOVE_TILE_HEIGHT, min(top + line, height - 1) * width)
#if CLOVE_RIGHT
        CLOVE_STAGE(RIGHT, right, CLOVE_TILE_WIDTH, min(edge + line, width - 1))
#endif
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 2
        for (uint k = 0; k < slab; k++) CLOVE_EACH_TOTAL {
            const clove_index row = origin + min(top + y + i, height - 1) * width + min(edge + x + j, width - 1);
#if CLOVE_RIGHT
            runs[i][j] = clove_accumulate(CLOVE_ARGS, row, start + k, runs[i][j], left[k][y + i], right[k][x + j]);
#else
            runs[i][j] = clove_accumulate(CLOVE_ARGS, row, start + k, runs[i][j], left[k][0]);
#endif
        }
        if (CLOVE_ROUNDS && (start - first + CLOVE_DEPTH) % CLOVE_RUN == 0) CLOVE_EACH_TOTAL {
            totals[i][j] = clove_combine(CLOVE_ARGS, totals[i][j], runs[i][j]);
            runs[i][j] = clove_identity(CLOVE_ARGS);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    if (CLOVE_ROUNDS) CLOVE_EACH_TOTAL runs[i][j] = clove_combine(CLOVE_ARGS, totals[i][j], runs[i][j]);
    // Each line moves up in its turn, which takes few copies of the store, and no index into registers.
#pragma unroll 1
    for (uint line = 0; line < CLOVE_EACH_HEIGHT && top + y + line < height; line++) {
        CLOVE_EACH(j, CLOVE_EACH_WIDTH) {
            const clove_index row = origin + (top + y + line) * width + edge + x + j;
            if (edge + x + j < width && splits == 1) clove_store(CLOVE_ARGS, row, 0, runs[0][j]);
            else if (edge + x + j < width) partials[row * splits + split] = runs[0][j];
        }
        CLOVE_EACH(i, CLOVE_EACH_HEIGHT - 1) CLOVE_EACH(j, CLOVE_EACH_WIDTH) runs[i][j] = runs[i + 1][j];
    }
}
