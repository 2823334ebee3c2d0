// A radix sort makes one pass for each digit, from the lowest, and skips a digit
// that all keys of a row share. The passes alternate between two sides, so that the
// last reads the near one:
//
//     load → near → far → near → store       four passes
//     load → far → near → store              three
//
// That leaves the far side free to lie in the memory that the stores go to.
//
// Rows are sorted in batches. A `slot` is a row's number within its batch, and a
// `part` the span of a row that one group takes.

#define CLOVE_SIDES_PARAMS global clove_item* near_items, global clove_value* near_values, \
                           global uchar* far_items, global uchar* far_values
#define CLOVE_SIDES_ARGS near_items, near_values, far_items, far_values

// Where one pass over one row reads and writes.
typedef struct {
    bool first, last;
    uint ordinal;
    global clove_item *from_items, *to_items;
    global clove_value *from_values, *to_values;
} clove_pass;

// `varied` has a bit for each digit that needs a pass, and at least one.
CLOVE_INLINE clove_pass clove_pass_of(uint varied, uint digit, ulong row, ulong slot, ulong columns, CLOVE_SIDES_PARAMS) {
    const uint later = popcount(varied >> digit) - 1;
    clove_pass pass;
    pass.ordinal = popcount(varied & ((1u << digit) - 1));
    pass.first = CLOVE_DIGITS == 1 || pass.ordinal == 0;
    pass.last = CLOVE_DIGITS == 1 || later == 0;
    near_items += slot * columns;
    near_values += slot * columns;
    far_items += columns * (CLOVE_SPARE_ITEM ? row * CLOVE_SPARE_ITEM : slot * sizeof(clove_item));
    far_values += columns * (CLOVE_SPARE_VALUE ? row * CLOVE_SPARE_VALUE : slot * sizeof(clove_value));
    pass.from_items = later & 1 ? (global clove_item*)far_items : near_items;
    pass.from_values = later & 1 ? (global clove_value*)far_values : near_values;
    pass.to_items = later & 1 ? near_items : (global clove_item*)far_items;
    pass.to_values = later & 1 ? near_values : (global clove_value*)far_values;
    return pass;
}

#define CLOVE_REREAD(column) pass.from_items[column]
#define CLOVE_READ(column) (pass.first ? CLOVE_FETCH(column) : CLOVE_REREAD(column))
#define CLOVE_READ_VALUE(column) (!CLOVE_VALUES || pass.first ? CLOVE_LOAD_VALUE(row, column) : pass.from_values[column])

CLOVE_INLINE void clove_send(CLOVE_PARAMS, const clove_pass* pass, bool last, clove_index row, clove_index column,
                             clove_item item, clove_value value) {
    if (last) {
        CLOVE_DELIVER(row, column, item, value);
    } else {
        pass->to_items[column] = item;
        if (CLOVE_VALUES) pass->to_values[column] = value;
    }
}

// A place is past the row only if a load gave two answers, which must not spoil
// other memory.
CLOVE_INLINE void clove_write(CLOVE_PARAMS, const clove_pass* pass, bool last, clove_index row, clove_index columns,
                              clove_index column, clove_item item, clove_value value) {
    if (column < columns) clove_send(CLOVE_ARGS, pass, last, row, column, item, value);
}

// What is known of a row once it is surveyed.
typedef struct {
    clove_index starts[CLOVE_DIGITS][CLOVE_BINS];
    uint tickets[CLOVE_DIGITS];
    uint varied;
} clove_outline;

CLOVE_INLINE uint clove_varied(const global clove_outline* outline) { return max(outline->varied, 1u); }

#define CLOVE_SURVEY(item) {                                                \
    const clove_bits key = CLOVE_KEY(item);                                 \
    _Pragma("unroll") for (uint digit = 0; digit < CLOVE_DIGITS; digit++)   \
        clove_tally(&counts[digit * CLOVE_BINS + clove_digit(key, digit)]); \
}

// Counts every digit of a part, and zeroes some words for the passes.
CLOVE_KERNEL clove_radix_survey(CLOVE_PARAMS, ulong first_row, ulong columns, ulong parts, ulong span,
                                global uint* surveys, global clove_outline* outlines, global uint* blank, ulong blanks) {
    local uint counts[CLOVE_DIGITS * CLOVE_BINS];
    const uint slot = (uint)get_group_id(0) / (uint)parts, part = (uint)get_group_id(0) % (uint)parts;
    CLOVE_SHARE(i, CLOVE_DIGITS * CLOVE_BINS) counts[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const clove_index row = first_row + slot, first = part * span, end = min(first + span, columns);
    CLOVE_VISIT(first, end, CLOVE_FETCH, CLOVE_SURVEY)
    for (size_t i = get_global_id(0); i < blanks; i += get_global_size(0)) blank[i] = 0;
    if (part == 0 && get_local_id(0) == 0) outlines[slot].varied = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_SHARE(i, CLOVE_DIGITS * CLOVE_BINS) surveys[get_group_id(0) * (CLOVE_DIGITS * CLOVE_BINS) + i] = counts[i];
}

// A group adds up the surveys of one digit of one row.
CLOVE_KERNEL clove_radix_outline(CLOVE_PARAMS, ulong columns, ulong parts, const global uint* surveys,
                                 global clove_outline* outlines) {
    CLOVE_LOCAL_BINS(bins);
    const uint slot = (uint)get_group_id(0) / CLOVE_DIGITS, digit = (uint)get_group_id(0) % CLOVE_DIGITS;
    global clove_outline* outline = outlines + slot;
    surveys += (slot * parts * CLOVE_DIGITS + digit) * CLOVE_BINS;
    CLOVE_SHARE(bin, CLOVE_BINS) {
        clove_index count = 0;
#if CLOVE_NVIDIA
#pragma unroll 16
#endif
        for (uint part = 0; part < (uint)parts; part++) count += surveys[part * (CLOVE_DIGITS * CLOVE_BINS) + bin];
        bins[bin] = count;
        if (count != 0 && count != columns) atomic_or(&outline->varied, 1u << digit);
    }
    clove_sum_bins(bins);
    CLOVE_SHARE(bin, CLOVE_BINS) outline->starts[digit][bin] = bins[bin];
    if (get_local_id(0) == 0) outline->tickets[digit] = 0;
}

#define CLOVE_PASS_PARAMS ulong first_row, ulong columns, ulong parts, ulong span, ulong digit, CLOVE_SIDES_PARAMS, \
                          global clove_outline* outlines, global clove_index* ledger

#if !CLOVE_NVIDIA

#define CLOVE_COUNT(item) clove_tally(&counts[clove_digit(CLOVE_KEY(item), digit)])

// Without look-back, a pass first counts each part's digits into the ledger…
CLOVE_KERNEL clove_radix_count(CLOVE_PARAMS, CLOVE_PASS_PARAMS) {
    local uint counts[CLOVE_BINS];
    const uint slot = (uint)get_group_id(0) / (uint)parts, part = (uint)get_group_id(0) % (uint)parts;
    const uint varied = clove_varied(outlines + slot);
    const clove_index row = first_row + slot, first = part * span, end = varied >> digit & 1 ? min(first + span, columns) : 0;
    const clove_pass pass = clove_pass_of(varied, digit, row, slot, columns, CLOVE_SIDES_ARGS);
    CLOVE_SHARE(bin, CLOVE_BINS) counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (pass.first) CLOVE_VISIT(first, end, CLOVE_FETCH, CLOVE_COUNT)
    else CLOVE_VISIT(first, end, CLOVE_REREAD, CLOVE_COUNT)
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_SHARE(bin, CLOVE_BINS) ledger[get_group_id(0) * CLOVE_BINS + bin] = counts[bin];
}

// …and then a group for each row turns the counts into places.
CLOVE_KERNEL clove_radix_place(CLOVE_PARAMS, CLOVE_PASS_PARAMS) {
    const uint slot = get_group_id(0);
    if (!(clove_varied(outlines + slot) >> digit & 1)) return;
    ledger += slot * parts * CLOVE_BINS;
    CLOVE_SHARE(bin, CLOVE_BINS) clove_sum_parts(ledger + bin, parts, outlines[slot].starts[digit][bin]);
}

#endif
