// A work-item takes a few tiles. It packs their marks into words, and later goes from
// one set bit to the next, so that no branch depends on a single mark.

#if CLOVE_MARKING

CLOVE_KERNEL clove_mark(CLOVE_PARAMS, ulong count, ulong wide, global uint* marks, global long* counts) {
    const ulong first = get_global_id(0) * CLOVE_TILES * CLOVE_TILE;
    for (ulong tile = first; tile < min(first + CLOVE_TILES * CLOVE_TILE, count); tile += CLOVE_TILE) {
        uint marked = 0;
        for (clove_index column = tile; column < tile + CLOVE_TILE; column += 32) {
            uint word = 0;
#if CLOVE_WIDTH > 1
            if (column + 32 <= wide) {
#pragma unroll
                for (uint k = 0; k < 32; k += CLOVE_WIDTH) {
                    const clove_wide lanes = clove_load_wide(CLOVE_ARGS, 0, column + k);
#pragma unroll
                    for (int lane = 0; lane < CLOVE_WIDTH; lane++) word |= (uint)clove_marked(clove_lane(&lanes, lane)) << (k + lane);
                }
            } else
#endif
                for (size_t k = 0, length = min(count - min(count, (ulong)column), 32ul); k < length; k++)
                    word |= (uint)clove_marked(clove_load(CLOVE_ARGS, 0, column + k)) << (uint)k;
            marks[column / 32] = word;
            marked += popcount(word);
        }
        counts[tile / CLOVE_TILE] = marked;
    }
}

#else

CLOVE_INLINE clove_index clove_move_marked(CLOVE_PARAMS, uint word, clove_index column, clove_index position) {
    for (; word; word &= word - 1)
        clove_store(CLOVE_ARGS, 0, position++, clove_load(CLOVE_ARGS, 0, column + 31 - clz(word & -word)));
    return position;
}

CLOVE_KERNEL clove_compact(CLOVE_PARAMS, ulong count, global const uint* marks, global const long* ends) {
    const ulong tile = get_global_id(0) * CLOVE_TILES, end = min((tile + CLOVE_TILES) * CLOVE_TILE, count);
    clove_index kept = tile ? ends[tile - 1] : 0;
    clove_index others = ends[(count - 1) / CLOVE_TILE] + tile * CLOVE_TILE - kept;
    for (clove_index column = tile * CLOVE_TILE; column < end; column += 32) {
        const uint word = marks[column / 32], inside = end - column < 32 ? (1u << (end - column)) - 1 : ~0u;
        kept = clove_move_marked(CLOVE_ARGS, word, column, kept);
        if (CLOVE_PARTITION) others = clove_move_marked(CLOVE_ARGS, ~word & inside, column, others);
    }
}

#endif
