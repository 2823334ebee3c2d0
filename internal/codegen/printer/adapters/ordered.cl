// The bits of the first field of clove_input, a clove_number, by which order.cl orders it.
CLOVE_INLINE clove_raw clove_raw_of(clove_number number) {
    const union { clove_number number; clove_raw raw; } both = {number};
    return both.raw;
}

#define CLOVE_RAW(row, column) clove_raw_of(clove_load_input(CLOVE_ARGS, row, column).f0)
