// Finds the least keys of each row by radix selection. From the highest digit down,
// clove_pick_count counts the keys that still tie with the last one wanted, and
// clove_pick_narrow finds the bin in which that one lies:
//
//     bins   0 1 2 … │ chosen │ … 255
//            taken   │  tie   │ dropped
//
// Once all the ties are wanted, or the digits run out, clove_pick_store goes through
// the row in order, and takes the lesser keys and the first ties.

typedef struct {
    // A key ties if its bits under the mask are the prefix.
    ulong prefix, mask;
    // How many of the ties are wanted.
    ulong wanted;
    ulong settled;
} clove_search;

// The lesser keys and the ties before a part. A row has one more, for its end.
typedef struct { clove_index lesser, ties; } clove_mark;

#define CLOVE_PICK_PARAMS ulong first_row, ulong columns, ulong parts, ulong span, ulong count, ulong digit, \
                          global clove_search* searches, global clove_mark* marks, global clove_index* ledger

CLOVE_INLINE clove_search clove_search_at(const global clove_search* search, uint digit, ulong count) {
    const clove_search start = {0, 0, count, 0};
    return digit == CLOVE_DIGITS - 1 ? start : *search;
}

#define CLOVE_COUNT(item) {                                                                                          \
    const clove_bits key = CLOVE_KEY(item);                                                                          \
    if ((key & (clove_bits)search.mask) == (clove_bits)search.prefix) clove_tally(&counts[clove_digit(key, digit)]); \
}

CLOVE_KERNEL clove_pick_count(CLOVE_PARAMS, CLOVE_PICK_PARAMS) {
    local uint counts[CLOVE_BINS];
    const uint slot = (uint)get_group_id(0) / (uint)parts, part = (uint)get_group_id(0) % (uint)parts;
    const clove_search search = clove_search_at(searches + slot, digit, count);
    const clove_index row = first_row + slot, first = part * span, end = search.settled ? 0 : min(first + span, columns);
    CLOVE_SHARE(bin, CLOVE_BINS) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_VISIT(first, end, CLOVE_FETCH, CLOVE_COUNT)
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_SHARE(bin, CLOVE_BINS) ledger[get_group_id(0) * CLOVE_BINS + bin] = counts[bin];
}

// A group takes a row.
CLOVE_KERNEL clove_pick_narrow(CLOVE_PARAMS, CLOVE_PICK_PARAMS) {
    local clove_index starts[CLOVE_BINS + 16], totals[CLOVE_BINS];
    const uint slot = get_group_id(0);
    clove_search search = clove_search_at(searches + slot, digit, count);
    ledger += slot * parts * CLOVE_BINS;
    marks += slot * (parts + 1);
    CLOVE_SHARE(bin, CLOVE_BINS) starts[bin] = totals[bin] = clove_sum_parts(ledger + bin, search.settled ? 0 : parts, 0);
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    clove_sum_bins(starts);
    if (search.settled) return;

    uint chosen = 0;
    for (uint step = CLOVE_BINS / 2; step > 0; step /= 2)
        if (starts[chosen + step] < search.wanted) chosen += step;
    for (uint part = get_local_id(0); part <= parts; part += CLOVE_GROUP) {
        clove_mark mark = {digit == CLOVE_DIGITS - 1 ? 0 : marks[part].lesser, 0};
        if (part == parts) {
            mark.lesser += starts[chosen];
            mark.ties = totals[chosen];
        } else if (part > 0) {
            for (uint bin = 0; bin < chosen; bin++) mark.lesser += ledger[part * CLOVE_BINS + bin];
            mark.ties = ledger[part * CLOVE_BINS + chosen];
        }
        marks[part] = mark;
    }
    search.prefix |= (ulong)chosen << 8 * digit;
    search.mask |= 255UL << 8 * digit;
    search.wanted -= starts[chosen];
    search.settled = search.wanted == totals[chosen];
    if (get_local_id(0) == 0) searches[slot] = search;
}

// The number of items that are taken before a mark.
#define CLOVE_TAKEN(mark) ((mark).lesser + min((mark).ties, (clove_index)search.wanted))

CLOVE_KERNEL clove_pick_store(CLOVE_PARAMS, CLOVE_PICK_PARAMS) {
    local clove_index sums[CLOVE_BINS + 16];
    local uint last_own;
    const uint slot = (uint)get_group_id(0) / (uint)parts, part = (uint)get_group_id(0) % (uint)parts, me = get_local_id(0);
    const clove_search search = searches[slot];
    const clove_index row = first_row + slot, end = min((part + 1) * span, columns);
    clove_mark mark = marks[slot * (parts + 1) + part];
    const clove_index goal = min(CLOVE_TAKEN(marks[slot * (parts + 1) + part + 1]), (clove_index)count);

    // A work-item takes 8 neighbouring items of a tile.
    for (clove_index tile = part * span; tile < end && CLOVE_TAKEN(mark) < goal; tile += 8 * CLOVE_GROUP) {
        uint lesser = 0, ties = 0;
#pragma unroll
        for (uint k = 0; k < 8; k++) {
            const clove_index column = tile + 8 * me + k;
            const clove_bits key = CLOVE_KEY(CLOVE_FETCH(min(column, end - 1))) & (clove_bits)search.mask;
            lesser |= (uint)(column < end && key < (clove_bits)search.prefix) << k;
            ties |= (uint)(column < end && key == (clove_bits)search.prefix) << k;
        }
        const uint own = popcount(lesser) << 16 | popcount(ties);
#if CLOVE_GROUP == 1
        const uint before = 0, total = own;
#else
        CLOVE_SHARE(i, CLOVE_BINS) sums[i] = own;
        if (me == CLOVE_GROUP - 1) last_own = own;
        clove_sum_bins(sums);
        const uint before = sums[me], total = sums[CLOVE_GROUP - 1] + last_own;
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        clove_mark at = {mark.lesser + (before >> 16), mark.ties + (before & 0xffff)};
        for (uint k = 0; (lesser | ties) >> k != 0; k++) {
            const clove_index place = CLOVE_TAKEN(at);
            at.lesser += lesser >> k & 1;
            at.ties += ties >> k & 1;
            if (CLOVE_TAKEN(at) > place && place < goal) clove_store_column(CLOVE_ARGS, row, place, tile + 8 * me + k);
        }
        mark.lesser += total >> 16;
        mark.ties += total & 0xffff;
    }
}
