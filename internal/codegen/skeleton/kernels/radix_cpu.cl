// A work-item moves a span of a row, an item at a time, to the next place of its bin.
// In a long span the items first queue by bin, since writing singly to 256 places far
// apart misses the caches of addresses and data.

#define CLOVE_QUEUE 32

CLOVE_INLINE void clove_distribute(CLOVE_PARAMS, clove_pass pass, uint digit, clove_index row, clove_index columns,
                                   clove_index first, clove_index end, clove_index* places) {
    if (columns < 2 * CLOVE_BINS * CLOVE_QUEUE) {
        for (clove_index column = first; column < end; column++) {
            const clove_item item = CLOVE_READ(column);
            const clove_index place = places[clove_digit(CLOVE_KEY(item), digit)]++;
            clove_write(CLOVE_ARGS, &pass, pass.last, row, columns, place, item, CLOVE_READ_VALUE(column));
        }
        return;
    }
    clove_item items[CLOVE_BINS][CLOVE_QUEUE];
    clove_value values[CLOVE_BINS][CLOVE_QUEUE];
    uint lengths[CLOVE_BINS] = {0};
#define CLOVE_FLUSH(bin, length, last)                                                       \
    for (clove_index i = 0, place = min(places[bin], columns - (length)); i < (length); i++) \
        clove_send(CLOVE_ARGS, &pass, last, row, place + i, items[bin][i], CLOVE_CARRIED(values[bin][i]));
    for (clove_index column = first; column < end; column++) {
        const clove_item item = CLOVE_READ(column);
        const uint bin = clove_digit(CLOVE_KEY(item), digit), length = lengths[bin];
        items[bin][length] = item;
        if (CLOVE_VALUES) values[bin][length] = CLOVE_READ_VALUE(column);
        lengths[bin] = (length + 1) % CLOVE_QUEUE;
        if (length < CLOVE_QUEUE - 1) continue;
        if (pass.last) CLOVE_FLUSH(bin, CLOVE_QUEUE, true)
        else CLOVE_FLUSH(bin, CLOVE_QUEUE, false)
        places[bin] += CLOVE_QUEUE;
    }
    for (uint bin = 0; bin < CLOVE_BINS; bin++) CLOVE_FLUSH(bin, lengths[bin], pass.last)
}

// One pass over rows that several work-items share.
CLOVE_KERNEL clove_radix_pass(CLOVE_PARAMS, CLOVE_PASS_PARAMS) {
    const uint slot = get_group_id(0) / parts, varied = clove_varied(outlines + slot);
    if (!(varied >> digit & 1)) return;
    const clove_index row = first_row + slot, first = get_group_id(0) % parts * span;
    clove_index places[CLOVE_BINS];
    for (uint bin = 0; bin < CLOVE_BINS; bin++) places[bin] = ledger[get_group_id(0) * CLOVE_BINS + bin];
    clove_distribute(CLOVE_ARGS, clove_pass_of(varied, digit, row, slot, columns, CLOVE_SIDES_ARGS), digit, row, columns,
                     first, min(first + span, columns), places);
}

// All passes over whole rows. A work-item takes a band of rows, and has one slot.
CLOVE_KERNEL clove_radix_rows(CLOVE_PARAMS, ulong rows, ulong columns, ulong band, CLOVE_SIDES_PARAMS) {
    const ulong slot = get_group_id(0);
    for (clove_index row = slot * band; row < min((slot + 1) * band, rows); row++) {
        clove_index places[CLOVE_DIGITS][CLOVE_BINS] = {{0}};
        const clove_bits sample = CLOVE_KEY(CLOVE_FETCH(0));
        for (clove_index column = 0; column < columns; column++) {
            const clove_bits key = CLOVE_KEY(CLOVE_FETCH(column));
#pragma unroll
            for (uint digit = 0; digit < CLOVE_DIGITS; digit++) places[digit][clove_digit(key, digit)]++;
        }
        uint varied = 0;
        for (uint digit = 0; digit < CLOVE_DIGITS; digit++)
            varied |= (uint)(places[digit][clove_digit(sample, digit)] != columns) << digit;
        varied = max(varied, 1u);
        for (uint digit = 0; digit < CLOVE_DIGITS; digit++) {
            if (!(varied >> digit & 1)) continue;
            clove_index place = 0;
            for (uint bin = 0; bin < CLOVE_BINS; bin++) {
                const clove_index count = places[digit][bin];
                places[digit][bin] = place;
                place += count;
            }
            clove_distribute(CLOVE_ARGS, clove_pass_of(varied, digit, row, slot, columns, CLOVE_SIDES_ARGS), digit, row,
                             columns, 0, columns, places[digit]);
        }
    }
}
