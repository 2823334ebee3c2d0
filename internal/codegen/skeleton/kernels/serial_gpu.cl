// Neighbouring work-items take neighbouring rows, which lie side by side in memory.

CLOVE_KERNEL clove_serial(CLOVE_PARAMS, ulong rows, ulong columns) {
    const clove_index row = get_global_id(0);
    if (row >= (clove_index)rows) return;
    clove_item totals = clove_identity(CLOVE_ARGS);
#pragma unroll 2
    for (clove_index column = 0; column < (clove_index)columns; column++) totals = clove_step(CLOVE_ARGS, row, column, totals);
    clove_store(CLOVE_ARGS, row, 0, totals);
}
