// Of the columns that name one position, the last must win. Three maps elect it: they
// clear the ballots of the positions that are named, keep the highest column in each, and
// let that column write. So the work follows the indices, not the destination's size.
CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item) {
#if defined(CLOVE_CLEAR)
    CLOVE_WINNERS[item.f0] = 0;
#elif defined(CLOVE_CLAIM)
    atomic_max(CLOVE_WINNERS + item.f0, (uint)column);
#elif defined(CLOVE_WRITE_WINNERS)
    if (CLOVE_WINNERS[item.f0] == (uint)column) clove_write(CLOVE_ARGS, item.f0, item);
#else
    clove_write(CLOVE_ARGS, item.f0, item);
#endif
}
