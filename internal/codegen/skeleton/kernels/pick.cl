// Finds the least keys of each row by radix selection. From the highest digit down,
// clove_pick_count counts the keys that still tie with the last one wanted, and
// clove_pick_narrow finds the bin in which that one lies:
//
//     bins   0 1 2 … │ chosen │ … 255
//            taken   │  tie   │ dropped
//
// Once all the ties are wanted, or the digits run out, clove_pick_store goes through
// the row in order, and takes the lesser keys and the first ties. With CLOVE_ONLY_LAST
// it takes only the last of those ties, so the search goes on while any can differ.
//
// Where a row needs no more than one group, clove_pick_row does all of that.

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

// Narrows a search to a bin, which it returns, given the counts and their running sums.
CLOVE_INLINE uint clove_choose(clove_search* search, uint digit, const local clove_index* starts, const local clove_index* totals) {
    uint chosen = 0;
#pragma unroll
    for (uint step = CLOVE_BINS / 2; step > 0; step /= 2)
        if (starts[chosen + step] < (clove_index)search->wanted) chosen += step;
    search->prefix |= (ulong)chosen << 8 * digit;
    search->mask |= 255UL << 8 * digit;
    search->wanted -= starts[chosen];
    search->settled = totals[chosen] == (CLOVE_ONLY_LAST ? 1 : search->wanted);
    return chosen;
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
    CLOVE_LOCAL_BINS(starts);
    local clove_index totals[CLOVE_BINS];
    const uint slot = get_group_id(0);
    clove_search search = clove_search_at(searches + slot, digit, count);
    ledger += slot * parts * CLOVE_BINS;
    marks += slot * (parts + 1);
    CLOVE_SHARE(bin, CLOVE_BINS) starts[bin] = totals[bin] = clove_sum_parts(ledger + bin, search.settled ? 0 : parts, 0);
    barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
    clove_sum_bins(starts);
    if (search.settled) return;

    const uint chosen = clove_choose(&search, digit, starts, totals);
    for (uint part = get_local_id(0); part <= parts; part += CLOVE_GROUP) {
        clove_mark mark = {digit == CLOVE_DIGITS - 1 ? 0 : marks[part].lesser, 0};
        if (part == parts) {
            mark.lesser += starts[chosen];
            mark.ties = totals[chosen];
        } else if (part > 0) {
#pragma unroll 8
            for (uint bin = 0; bin < (CLOVE_ONLY_LAST ? 0 : chosen); bin++) mark.lesser += ledger[part * CLOVE_BINS + bin];
            mark.ties = ledger[part * CLOVE_BINS + chosen];
        }
        marks[part] = mark;
    }
    if (get_local_id(0) == 0) searches[slot] = search;
}

// The number of items that are taken before a mark.
#if CLOVE_ONLY_LAST
#define CLOVE_TAKEN(mark) (clove_index)((mark).ties >= (clove_index)search.wanted)
#else
#define CLOVE_TAKEN(mark) ((mark).lesser + min((mark).ties, (clove_index)search.wanted))
#endif

// Stores what is taken from a first column on, which is at a mark, until `goal` items are.
CLOVE_INLINE void clove_take(CLOVE_PARAMS, clove_search search, clove_index row, clove_index first, clove_index end,
                             clove_mark mark, clove_index goal, local clove_index* sums, local uint* last_own) {
    const uint me = get_local_id(0);
    // A work-item takes 8 neighbouring items of a tile.
    for (clove_index tile = first; tile < end && CLOVE_TAKEN(mark) < goal; tile += 8 * CLOVE_GROUP) {
        uint lesser = 0, ties = 0;
#pragma unroll
        for (uint k = 0; k < 8; k++) {
            const clove_index column = tile + 8 * me + k;
            const clove_bits key = CLOVE_KEY(CLOVE_FETCH(min(column, end - 1))) & (clove_bits)search.mask;
            lesser |= (uint)(!CLOVE_ONLY_LAST && column < end && key < (clove_bits)search.prefix) << k;
            ties |= (uint)(column < end && key == (clove_bits)search.prefix) << k;
        }
        const uint own = popcount(lesser) << 16 | popcount(ties);
#if CLOVE_GROUP == 1
        const uint before = 0, total = own;
#else
        CLOVE_SHARE(i, CLOVE_BINS) sums[i] = own;
        if (me == CLOVE_GROUP - 1) *last_own = own;
        clove_sum_bins(sums);
        const uint before = sums[me], total = sums[CLOVE_GROUP - 1] + *last_own;
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        clove_mark at = {mark.lesser + (before >> 16), mark.ties + (before & 0xffff)};
        for (uint rest = lesser | ties; rest != 0; rest &= rest - 1) {
            const uint k = 31 - clz(rest & -rest);
            const clove_index place = CLOVE_TAKEN(at);
            at.lesser += lesser >> k & 1;
            at.ties += ties >> k & 1;
            if (CLOVE_TAKEN(at) > place && place < goal) clove_store_column(CLOVE_ARGS, row, place, tile + 8 * me + k);
        }
        mark.lesser += total >> 16;
        mark.ties += total & 0xffff;
    }
}

CLOVE_KERNEL clove_pick_store(CLOVE_PARAMS, CLOVE_PICK_PARAMS) {
    CLOVE_LOCAL_BINS(sums);
    local uint last_own;
    const uint slot = (uint)get_group_id(0) / (uint)parts, part = (uint)get_group_id(0) % (uint)parts;
    const clove_search search = searches[slot];
    marks += slot * (parts + 1) + part;
    clove_take(CLOVE_ARGS, search, first_row + slot, part * span, min((part + 1) * span, columns),
               marks[0], min(CLOVE_TAKEN(marks[1]), (clove_index)count), sums, &last_own);
}

CLOVE_KERNEL clove_pick_row(CLOVE_PARAMS, ulong columns, ulong count) {
    CLOVE_LOCAL_BINS(starts);
    local clove_index totals[CLOVE_BINS];
    local uint counts[CLOVE_BINS], last_own;
    const clove_index row = get_group_id(0), end = columns;
    clove_search search = {0, 0, count, 0};
#pragma unroll 1
    for (int digit = CLOVE_DIGITS - 1; digit >= 0 && !search.settled; digit--) {
        CLOVE_SHARE(bin, CLOVE_BINS) counts[bin] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        CLOVE_VISIT(0, end, CLOVE_FETCH, CLOVE_COUNT)
        barrier(CLK_LOCAL_MEM_FENCE);
        CLOVE_SHARE(bin, CLOVE_BINS) starts[bin] = totals[bin] = counts[bin];
        clove_sum_bins(starts);
        clove_choose(&search, digit, starts, totals);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const clove_mark mark = {0, 0};
    clove_take(CLOVE_ARGS, search, row, 0, end, mark, CLOVE_ONLY_LAST ? 1 : count, starts, &last_own);
}
