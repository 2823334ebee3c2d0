// Combines the partial results of each row's splits, in chains of at most CLOVE_CHAIN.

#define CLOVE_CHAIN 128

CLOVE_KERNEL clove_reduce_finish(CLOVE_PARAMS, ulong rows, ulong band, ulong splits, global const clove_item* partials) {
    const clove_index top = get_global_id(0) * band;
    for (clove_index row = top; row < min(top + band, rows); row++) {
        clove_item total = clove_identity(CLOVE_ARGS);
        for (clove_index split = 0; split < splits;) {
            clove_item run = clove_identity(CLOVE_ARGS);
            for (const clove_index end = min((ulong)split + CLOVE_CHAIN, splits); split < end; split++)
                run = clove_combine(CLOVE_ARGS, run, partials[row * splits + split]);
            total = clove_combine(CLOVE_ARGS, total, run);
        }
        clove_store(CLOVE_ARGS, row, 0, total);
    }
}
