// Short rows, by a bitonic network in local memory. A tile holds several rows, each
// padded to CLOVE_LENGTH with keys that sort last:
//
//     a a a a a · · · b b b b b · · · …
//
// The network moves keys with their columns, which break ties and so make it stable.
// At the end the columns say which items to store.
//
// A round takes 8 entries whose positions differ in 3 neighbouring bits into
// registers, and does up to 3 steps of the network there.

#define CLOVE_TILE (8 * CLOVE_GROUP)

// A short key shares one word with its column, which halves the work.
#define CLOVE_PACKED (CLOVE_KEY_BITS <= 16)

// Spreads the accesses of every round over all banks. It distributes over xor.
CLOVE_INLINE uint clove_cell(uint position) { return position ^ (position >> 3 & 31); }

typedef struct { clove_bits keys[8]; uint columns[8]; } clove_hand;

CLOVE_INLINE void clove_exchange(clove_hand* hand, int low, int high, bool falling) {
    const clove_bits a = hand->keys[low], b = hand->keys[high];
#if CLOVE_PACKED
    hand->keys[low] = falling ? max(a, b) : min(a, b);
    hand->keys[high] = falling ? min(a, b) : max(a, b);
#else
    const uint i = hand->columns[low], j = hand->columns[high];
    const bool swap = clove_precedes(b, j, a, i) != falling;
    hand->keys[low] = swap ? b : a;
    hand->keys[high] = swap ? a : b;
    hand->columns[low] = swap ? j : i;
    hand->columns[high] = swap ? i : j;
#endif
}

// One step, between entries that are `apart`. Those with the bit `direction` fall instead
// of rising, and all are reversed by `falling`.
CLOVE_INLINE void clove_step(clove_hand* hand, int apart, int direction, bool falling) {
#pragma unroll
    for (int k = 0; k < 8; k++)
        if (!(k & apart)) clove_exchange(hand, k, k + apart, falling != ((k & direction) != 0));
}

CLOVE_KERNEL clove_sort_short(CLOVE_PARAMS, ulong rows, ulong columns) {
    local clove_bits keys[CLOVE_TILE];
    local ushort sources[CLOVE_PACKED ? 1 : CLOVE_TILE];
    const uint me = get_local_id(0);
    const clove_index first_row = (clove_index)get_group_id(0) * (CLOVE_TILE / CLOVE_LENGTH);

#pragma unroll
    for (uint k = 0; k < 8; k++) {
        const uint position = me + k * CLOVE_GROUP, column = position % CLOVE_LENGTH;
        const clove_index row = first_row + position / CLOVE_LENGTH;
        clove_bits key = CLOVE_LAST_KEY;
        if (row < (clove_index)rows && column < (uint)columns) key = CLOVE_KEY(CLOVE_FETCH(column));
#if CLOVE_PACKED
        key = key << 16 | column;
#endif
        keys[clove_cell(position)] = key;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    clove_hand hand;
#pragma unroll
    for (uint k = 0; k < 8; k++) {
        hand.keys[k] = keys[clove_cell(8 * me + k)];
        hand.columns[k] = (8 * me + k) % CLOVE_LENGTH;
    }
#pragma unroll
    for (int run = 2; run <= 8 && run <= CLOVE_LENGTH; run *= 2) {
#pragma unroll
        for (int apart = 4; apart > 0; apart /= 2)
            if (apart < run) clove_step(&hand, apart, run % CLOVE_LENGTH, (8 * me & run) % CLOVE_LENGTH != 0);
    }
#pragma unroll
    for (uint k = 0; k < 8; k++) {
        keys[clove_cell(8 * me + k)] = hand.keys[k];
        if (!CLOVE_PACKED) sources[clove_cell(8 * me + k)] = hand.columns[k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int level = 4; 1 << level <= CLOVE_LENGTH; level++) {
        for (int steps = level; steps > 0; steps -= 3) {
            const uint low = max(steps - 3, 0), base = (me >> low << (low + 3)) | (me & ((1u << low) - 1));
            const bool falling = (base & 1u << level) % CLOVE_LENGTH != 0;
            uint cells[8];
#pragma unroll
            for (uint k = 0; k < 8; k++) {
                cells[k] = clove_cell(base) ^ clove_cell(k << low);
                hand.keys[k] = keys[cells[k]];
                if (!CLOVE_PACKED) hand.columns[k] = sources[cells[k]];
            }
            if (steps > 2) clove_step(&hand, 4, 0, falling);
            if (steps > 1) clove_step(&hand, 2, 0, falling);
            clove_step(&hand, 1, 0, falling);
#pragma unroll
            for (uint k = 0; k < 8; k++) {
                keys[cells[k]] = hand.keys[k];
                if (!CLOVE_PACKED) sources[cells[k]] = hand.columns[k];
            }
            barrier(CLK_LOCAL_MEM_FENCE);
        }
    }

#pragma unroll
    for (uint k = 0; k < 8; k++) {
        const uint position = me + k * CLOVE_GROUP, column = position % CLOVE_LENGTH;
#if CLOVE_PACKED
        const uint source = keys[clove_cell(position)] & 0xffff;
#else
        const uint source = sources[clove_cell(position)];
#endif
        const clove_index row = first_row + position / CLOVE_LENGTH;
        if (row < (clove_index)rows && column < (uint)columns)
            CLOVE_DELIVER(row, column, CLOVE_FETCH(source), CLOVE_LOAD_VALUE(row, source));
    }
}
