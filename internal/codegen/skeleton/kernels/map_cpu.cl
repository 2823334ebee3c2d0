// A work-item takes one long run of the flattened table, and goes
// through it a row at a time: in vectors as far as it can, then singly. The first few take the border.

#define CLOVE_BORDER_RUN 1024

CLOVE_KERNEL clove_map(CLOVE_PARAMS, ulong count, ulong run, ulong columns, ulong wide_columns, ulong border) {
    const ulong item = get_global_id(0), border_items = (border + CLOVE_BORDER_RUN - 1) / CLOVE_BORDER_RUN;
#if CLOVE_BORDER
    if (item < border_items) {
        for (ulong i = item * CLOVE_BORDER_RUN; i < min((item + 1) * CLOVE_BORDER_RUN, border); i++) clove_border(CLOVE_ARGS, i);
        return;
    }
#endif
    const clove_index start = (item - border_items) * run;
    clove_index left = min(run, count - start);
    clove_index row = start / columns;
    clove_index column = start % columns;
    for (; left > 0; row++, column = 0) {
        const clove_index end = min((ulong)column + left, columns);
        left -= end - column;
#if CLOVE_WIDTH > 1
        for (; column + CLOVE_WIDTH <= min((ulong)end, wide_columns); column += CLOVE_WIDTH)
            clove_store_wide(CLOVE_ARGS, row, column, clove_load_wide(CLOVE_ARGS, row, column));
#endif
        for (; column < end; column++)
            clove_store(CLOVE_ARGS, row, column, clove_load(CLOVE_ARGS, row, column));
    }
}
