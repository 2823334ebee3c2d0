// Counts the sorted elements that come before a value, by a bisection whose steps do
// not depend on the data, so that neighbouring work-items stay together.

CLOVE_INLINE bool clove_less(clove_ordinal a, clove_ordinal b) {
#if CLOVE_ORDER_COMPLEX && CLOVE_ORDER_BITS == 64
    return a.hi == b.hi ? a.lo < b.lo : a.hi < b.hi;
#else
    return a < b;
#endif
}

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, clove_index row, clove_index column) {
    const clove_ordinal wanted = clove_ordinal_of(CLOVE_RAW(row, column));
    clove_index found = 0;
    for (clove_index answers = args.length + 1; answers > 1; answers -= answers / 2) {
        const clove_ordinal probed = clove_ordinal_of(clove_raw_of(clove_sorted(CLOVE_ARGS, 0, found + answers / 2 - 1)));
        found += (CLOVE_RIGHT ? !clove_less(wanted, probed) : clove_less(probed, wanted)) ? answers / 2 : 0;
    }
    const clove_item item = {found};
    return item;
}
