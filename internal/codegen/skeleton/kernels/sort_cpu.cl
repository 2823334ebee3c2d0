// Short rows. An item's place is the number of items that precede it, and counting
// those takes vector comparisons and no branch on the data.

CLOVE_KERNEL clove_sort_short(CLOVE_PARAMS, ulong rows, ulong columns, ulong band) {
    clove_item items[CLOVE_LENGTH];
    clove_bits keys[CLOVE_LENGTH];
    for (uint i = 0; i < CLOVE_LENGTH; i++) keys[i] = CLOVE_LAST_KEY;
    for (clove_index row = get_group_id(0) * band; row < min((get_group_id(0) + 1) * band, rows); row++) {
        for (uint i = 0; i < columns; i++) {
            items[i] = CLOVE_FETCH(i);
            keys[i] = CLOVE_KEY(items[i]);
        }
        // Items with equal keys have one count, and take the places from there in turn.
        uchar taken[CLOVE_LENGTH] = {0};
        for (uint i = 0; i < columns; i++) {
            uint less = 0;
#if CLOVE_KEY_BITS <= 64 && CLOVE_LENGTH >= 16
            int16 counts = 0;
#pragma unroll
            for (uint j = 0; j < CLOVE_LENGTH / 16; j++) counts -= convert_int16(vload16(j, keys) < keys[i]);
            const int8 eight = counts.lo + counts.hi;
            const int4 four = eight.lo + eight.hi;
            less = four.x + four.y + four.z + four.w;
#else
            for (uint j = 0; j < CLOVE_LENGTH; j++) less += clove_key_less(keys[j], keys[i]);
#endif
            const uint place = less + taken[less]++;
            CLOVE_DELIVER(row, place, items[i], CLOVE_LOAD_VALUE(row, i));
        }
    }
}
