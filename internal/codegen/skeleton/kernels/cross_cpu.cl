// A map whose loads run down the rows and whose stores run along the columns. A
// work-item transposes square tiles in private memory, so that every cache line
// is used whole while it is there, even when a stride maps all lines to one set.

CLOVE_KERNEL clove_map(CLOVE_PARAMS, ulong rows, ulong columns, ulong tiles_across) {
    clove_item tile[CLOVE_SIDE][CLOVE_SIDE];
    const clove_index top = get_global_id(0) / tiles_across * CLOVE_SIDE;
    const clove_index left = get_global_id(0) % tiles_across * CLOVE_SIDE;
    const clove_index height = min((ulong)CLOVE_SIDE, rows - top);
    const clove_index width = min((ulong)CLOVE_SIDE, columns - left);
    for (clove_index c = 0; c < width; c++)
        for (clove_index r = 0; r < height; r++)
            tile[c][r] = clove_load(CLOVE_ARGS, top + r, left + c);
    for (clove_index r = 0; r < height; r++)
        for (clove_index c = 0; c < width; c++)
            clove_store(CLOVE_ARGS, top + r, left + c, tile[c][r]);
}
