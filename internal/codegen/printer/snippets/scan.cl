typedef clove_type0 clove_item;

CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) {
    CLOVE_UNPACK { const bool across_seg_boundary = false; ${offer long N clove_length}
    return ${value neutral}; }}

CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item clove_a, clove_item clove_b) {
    CLOVE_UNPACK { const clove_item a = clove_a, b = clove_b; const bool across_seg_boundary = false; ${offer long N clove_length}
    return ${value scan}; }}

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length}
    return ${value input}; }}

CLOVE_INLINE void clove_output(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_total, clove_item clove_before, clove_item clove_last) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length}
    const clove_item item = clove_total, prev_item = clove_before; ${offer clove_item last_item clove_last}
    do { ${snippet output}; } while (0); }}
