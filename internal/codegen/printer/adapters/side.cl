// A reduction that also stores values at each point. A skeleton may load a point twice, which stores the same again.

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, clove_index row, clove_index column) {
    const clove_all all = clove_load_all(CLOVE_ARGS, row, column);
    clove_store_side(CLOVE_ARGS, row, column, all);
    return clove_terms(all);
}

#if CLOVE_WIDTH > 1
CLOVE_INLINE clove_wide clove_load_wide(CLOVE_PARAMS, clove_index row, clove_index column) {
    const clove_all_wide all = clove_load_all_wide(CLOVE_ARGS, row, column);
    clove_store_side_wide(CLOVE_ARGS, row, column, all);
    return clove_terms_wide(all);
}
#endif
