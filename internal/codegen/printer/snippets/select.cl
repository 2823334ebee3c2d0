// A scan of the ones and zeros of clove_load gives each element its place. The kernel's own
// pointers are the report, the kept elements and the others. The report has the room in both
// outputs, and gets the count. Nothing is written unless all fits.

typedef long clove_item;
typedef clove_param$source clove_element;
#define CLOVE_SOURCE CLOVE_ARRAY($source)

CLOVE_INLINE bool clove_test(CLOVE_PARAMS, clove_index clove_column) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length}
#if $unique
    const clove_element a = CLOVE_SOURCE[i - 1], b = CLOVE_SOURCE[i];
#endif
    return ${value predicate}; }}

CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) { return 0; }

CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item clove_a, clove_item clove_b) { return clove_a + clove_b; }

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) {
    return ($unique && clove_column == 0) || clove_test(CLOVE_ARGS, clove_column) != $remove ? 1 : 0;
}

CLOVE_INLINE void clove_output(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_total, clove_item clove_before, clove_item clove_last) {
    global long* clove_report = CLOVE_OWN(long, 0);
    if (clove_column == 0) clove_report[0] = clove_last;
    if (clove_last > clove_report[1] || clove_length - clove_last > clove_report[2]) return;
    if (clove_total != clove_before)
        CLOVE_OWN(clove_element, 1)[clove_before] = CLOVE_SOURCE[clove_column];
    else if ($partition)
        CLOVE_OWN(clove_element, 2)[clove_column - clove_before] = CLOVE_SOURCE[clove_column];
}
