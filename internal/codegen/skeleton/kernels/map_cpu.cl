// A work-item takes one long run of the flattened table, and goes
// through it a row at a time: in vectors as far as it can, then singly.

CLOVE_KERNEL clove_map(CLOVE_PARAMS, ulong count, ulong run, ulong columns, ulong wide_columns) {
    const clove_index start = get_global_id(0) * run;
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
