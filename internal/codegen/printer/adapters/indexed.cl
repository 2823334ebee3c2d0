// A map whose store calls an index function. If the calls are serial, the item of index 0 makes them all.
CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item) {
#if CLOVE_SERIAL
    if (item.f0 != 0) return;
    for (; item.f0 < (long)args.calls; item.f0++)
#endif
        clove_call(CLOVE_ARGS, row, column, item);
}
