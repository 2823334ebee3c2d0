// A work-item takes CLOVE_HEIGHT by one vector of rows, over a split of the columns. For CLOVE_DEPTH
// columns at a time it computes the right side's items once, and then a band of vectors in registers.
// The last vector of the width overlaps the one before it, and stores only its own lanes.

#define CLOVE_BAND (CLOVE_RIGHT ? 4 : 1)
#define CLOVE_EACH(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)

CLOVE_KERNEL clove_contract(CLOVE_PARAMS, ulong height, ulong width, ulong columns, ulong span, ulong splits,
                            global clove_item* partials) {
    const ulong across = (width + CLOVE_WIDTH - 1) / CLOVE_WIDTH, down = (height + CLOVE_HEIGHT - 1) / CLOVE_HEIGHT;
    const ulong item = get_global_id(0), layer = item / across / down, split = layer % splits;
    const ulong top = item / across % down * CLOVE_HEIGHT, own = item % across * CLOVE_WIDTH, edge = min(own, width - CLOVE_WIDTH);
    const ulong origin = (layer / splits * height + top) * width + edge, lines = min(height - top, (ulong)CLOVE_HEIGHT);
    const ulong first = split * span, end = min(first + span, columns);

    clove_wide totals[CLOVE_HEIGHT];
    for (uint line = 0; line < CLOVE_HEIGHT; line++) totals[line] = clove_identity_wide(CLOVE_ARGS);
#if CLOVE_FIXED
    const clove_right_wide fixed = clove_load_right_wide(CLOVE_ARGS, origin, 0);
#endif
    for (ulong start = first; start < end; start += CLOVE_DEPTH) {
        const uint slab = min(end - start, (ulong)CLOVE_DEPTH);
#if CLOVE_RIGHT
        clove_right_wide right[CLOVE_DEPTH];
        for (uint k = 0; k < slab; k++) right[k] = clove_load_right_wide(CLOVE_ARGS, origin, start + k);
#endif
        for (ulong line = 0; line < lines; line += CLOVE_BAND) {
            clove_wide runs[CLOVE_BAND];
            CLOVE_EACH(i, CLOVE_BAND) runs[i] = clove_identity_wide(CLOVE_ARGS);
            for (uint k = 0; k < slab; k++) CLOVE_EACH(i, CLOVE_BAND) {
                const ulong row = origin + min(line + i, lines - 1) * width;
#if CLOVE_RIGHT
                runs[i] = clove_accumulate_wide(CLOVE_ARGS, row, start + k, runs[i], right[k]);
#elif CLOVE_FIXED
                runs[i] = clove_accumulate_wide(CLOVE_ARGS, row, start + k, runs[i], fixed);
#else
                runs[i] = clove_accumulate_wide(CLOVE_ARGS, row, start + k, runs[i]);
#endif
            }
            CLOVE_EACH(i, CLOVE_BAND) totals[line + i] = clove_combine_wide(CLOVE_ARGS, totals[line + i], runs[i]);
        }
    }
    for (ulong line = 0; line < lines; line++)
        for (int lane = own - edge; lane < CLOVE_WIDTH; lane++) {
            const ulong row = origin + line * width + lane;
            if (splits == 1) clove_store(CLOVE_ARGS, row, 0, clove_lane(&totals[line], lane));
            else partials[row * splits + split] = clove_lane(&totals[line], lane);
        }
}
