// The items and keys of a sort or a pick. Items that are not to be stored are the keys themselves,
// which saves making those again in every pass.
#if CLOVE_STORES_ITEMS || !CLOVE_ORDER_COMPLEX
typedef clove_raw clove_item;
#else
typedef clove_ordinal clove_item;
#endif

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, clove_index row, clove_index column) {
#if CLOVE_STORES_ITEMS
    return CLOVE_RAW(row, column);
#else
    return clove_ordinal_of(CLOVE_RAW(row, column));
#endif
}

CLOVE_INLINE clove_ordinal clove_key(CLOVE_PARAMS, clove_item item) {
#if CLOVE_STORES_ITEMS
    clove_ordinal key = clove_ordinal_of(item);
#else
    clove_ordinal key = item;
#endif
#if CLOVE_COUNTED_BITS
    key = key >> args.low_bit & ~(clove_ordinal)0 >> (8 * sizeof key - CLOVE_COUNTED_BITS);
#endif
    return key;
}
