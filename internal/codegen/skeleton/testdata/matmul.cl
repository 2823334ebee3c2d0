// The matrices of a batch lie a fixed number of bytes apart, from an offset.

#define CLOVE_PARAMS const global uchar* first, const global uchar* second, global uchar* out, ulong offset, ulong apart
#define CLOVE_ARGS first, second, out, offset, apart

CLOVE_INLINE const global uchar* clove_left(CLOVE_PARAMS, clove_index batch) { return first + offset + batch * apart; }

CLOVE_INLINE const global uchar* clove_right(CLOVE_PARAMS, clove_index batch) { return second + offset + batch * apart; }

CLOVE_INLINE global uchar* clove_result(CLOVE_PARAMS) { return out; }
