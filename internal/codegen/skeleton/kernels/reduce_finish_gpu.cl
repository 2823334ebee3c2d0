// Combines the partial results of each row's splits.

CLOVE_INLINE clove_item clove_load_partial(CLOVE_PARAMS, global const clove_item* of_row, clove_index split) {
    return of_row[split];
}

CLOVE_KERNEL clove_reduce_finish(CLOVE_PARAMS, ulong rows, ulong rank_bits, ulong splits,
                                 global const clove_item* partials) {
    local clove_item shared[CLOVE_GROUP];
    const uint per_row = 1u << rank_bits, rank = get_local_id(0) & (per_row - 1);
    const clove_index row = get_global_id(0) >> rank_bits;
    clove_item total = clove_identity(CLOVE_ARGS);
    CLOVE_FOLD(clove_item, total, clove_combine, clove_load_partial, partials + row * splits,
               rank, row < rows ? (clove_index)splits : 0, per_row)
    CLOVE_ROW_TOTAL(total, clove_combine, shared, 1)
    if (rank == 0 && row < rows) clove_store(CLOVE_ARGS, row, 0, total);
}
