// The hooks of a product, from those that give the address of each row of a table of matrices.
#if !CLOVE_LEFT_COMPUTED
CLOVE_INLINE const global uchar* clove_left(CLOVE_PARAMS, clove_index batch) { return clove_left_at(CLOVE_ARGS, batch, 0); }
#endif
#if !CLOVE_RIGHT_COMPUTED
CLOVE_INLINE const global uchar* clove_right(CLOVE_PARAMS, clove_index batch) { return clove_right_at(CLOVE_ARGS, batch, 0); }
#endif
#if !CLOVE_EPILOGUE
CLOVE_INLINE global uchar* clove_result(CLOVE_PARAMS) { return clove_result_at(CLOVE_ARGS, 0, 0); }
#endif
