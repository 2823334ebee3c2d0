typedef clove_type0 clove_item;

CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) {
    CLOVE_UNPACK { return ${value neutral}; }}

CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item clove_a, clove_item clove_b) {
    CLOVE_UNPACK { const clove_item a = clove_a, b = clove_b;
    return ${value reduce}; }}

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long n clove_length}
    return ${value map}; }}

CLOVE_INLINE void clove_store(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_total) { *CLOVE_OWN(clove_item, 0) = clove_total; }
