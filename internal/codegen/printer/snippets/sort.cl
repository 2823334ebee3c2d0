// The items that are sorted are the keys, and each carries its index, with which the store
// fetches the elements of all the arrays. The report gets a flag, and an index
// whose key is out of range.

typedef $key clove_item;
typedef clove_index clove_value;

// Only an integer compiles with |, and only before its conversion does it have a sign.
CLOVE_INLINE ulong clove_key_at(CLOVE_PARAMS, clove_index clove_column) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length}
    return (${snippet key}) | 0; }}

CLOVE_INLINE bool clove_not_positive(CLOVE_PARAMS, clove_index clove_column) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length}
    return (${snippet key}) < 1; }}

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) {
    const ulong clove_mask = ~0UL >> (64 - CLOVE_KEY_BITS), clove_whole = clove_key_at(CLOVE_ARGS, clove_column);
    const bool clove_negative = CLOVE_KEY_BITS == 64 && clove_whole != 0 && clove_not_positive(CLOVE_ARGS, clove_column);
    if ((clove_whole > clove_mask || clove_negative) && atomic_xchg(CLOVE_OWN(int, 0), 1) == 0) CLOVE_OWN(long, 0)[1] = clove_column;
    return clove_whole & clove_mask;
}

CLOVE_INLINE clove_item clove_key(CLOVE_PARAMS, clove_item clove_loaded) { return clove_loaded; }

CLOVE_INLINE clove_value clove_load_value(CLOVE_PARAMS, CLOVE_PLACE) { return clove_column; }

#define CLOVE_CARRY(n, to) CLOVE_OWN(clove_param##n, to)[clove_column] = CLOVE_ARRAY(n)[clove_from];
CLOVE_INLINE void clove_store_pair(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_sorted, clove_value clove_from) { $carry }
