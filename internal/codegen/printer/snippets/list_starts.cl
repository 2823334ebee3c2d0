// Turns one list's counts into starts. An item is the number of list items and of non-empty lists.
// The kernel's own pointers are the report, which gets both totals, the counts, the starts and, if
// empty lists are removed, the starts without them, their objects, and each object's place among those.

typedef $index index_type;
typedef long2 clove_item;

CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) { return (long2)(0); }

CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item clove_a, clove_item clove_b) { return clove_a + clove_b; }

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) {
    const long clove_count = CLOVE_OWN(long, 1)[clove_column];
    return (long2)(clove_count, clove_count > 0 ? 1 : 0);
}

CLOVE_INLINE void clove_output(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_total, clove_item clove_before, clove_item clove_last) {
    if (clove_column == clove_length - 1) vstore2(clove_total, 0, CLOVE_OWN(long, 0));
    CLOVE_OWN(index_type, 2)[clove_column + 1] = clove_total.s0;
    if (!clove_own3) return;
    CLOVE_OWN(index_type, 5)[clove_column + 1] = clove_total.s1;
    if (clove_total.s1 != clove_before.s1) {
        CLOVE_OWN(index_type, 3)[clove_total.s1] = clove_total.s0;
        CLOVE_OWN(index_type, 4)[clove_before.s1] = clove_column;
    }
}
