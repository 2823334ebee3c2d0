// The stores of a sort, which carries nothing, its columns, or the second field of clove_input.
#define CLOVE_FIRST(type) *(global type*)clove_result0_at(CLOVE_ARGS, row, column)

#if CLOVE_CARRIES_VALUES
CLOVE_INLINE clove_value clove_load_value(CLOVE_PARAMS, clove_index row, clove_index column) {
    return clove_load_input(CLOVE_ARGS, row, column).f1;
}

CLOVE_INLINE void clove_store_pair(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item, clove_value value) {
    CLOVE_FIRST(clove_item) = item;
    *(global clove_value*)clove_result1_at(CLOVE_ARGS, row, column) = value;
}
#elif CLOVE_STORES_ITEMS
CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item) { CLOVE_FIRST(clove_item) = item; }
#else
CLOVE_INLINE clove_value clove_load_value(CLOVE_PARAMS, clove_index row, clove_index column) { return column; }

CLOVE_INLINE void clove_store_pair(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item, clove_value value) {
    CLOVE_FIRST(long) = value;
}
#endif
