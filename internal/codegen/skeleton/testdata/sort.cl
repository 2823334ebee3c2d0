// Sorts rows of uints by their low CLOVE_KEY_BITS bits. The higher bits, and the
// columns that are carried, show whether the sort is stable.

#define CLOVE_PARAMS const global uint* in, global uint* out, global uint* columns_out, ulong pitch, ulong out_pitch
#define CLOVE_ARGS in, out, columns_out, pitch, out_pitch
typedef uint clove_item;

CLOVE_INLINE uint clove_load(CLOVE_PARAMS, clove_index row, clove_index column) { return in[row * pitch + column]; }

CLOVE_INLINE uint clove_key(CLOVE_PARAMS, uint item) { return item & ~0u >> (32 - CLOVE_KEY_BITS); }

CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, uint item) {
    out[row * out_pitch + column] = item;
}

CLOVE_INLINE void clove_store_column(CLOVE_PARAMS, clove_index row, clove_index place, clove_index column) {
    columns_out[row * out_pitch + place] = column;
}

#if CLOVE_VALUES
typedef uint clove_value;

CLOVE_INLINE uint clove_load_value(CLOVE_PARAMS, clove_index row, clove_index column) { return column; }

CLOVE_INLINE void clove_store_pair(CLOVE_PARAMS, clove_index row, clove_index column, uint item, uint value) {
    clove_store(CLOVE_ARGS, row, column, item);
    clove_store_column(CLOVE_ARGS, row, column, value);
}
#endif
