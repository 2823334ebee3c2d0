CLOVE_INLINE bool clove_starts(CLOVE_PARAMS, CLOVE_PLACE) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long N clove_length} ${offer clove_item a clove_load(CLOVE_ARGS, clove_row, clove_column)}
    return ${value segment-start}; }}
