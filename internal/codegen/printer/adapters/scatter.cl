// Of the columns that name one position, the last must win. Three maps elect it: they clear the
// ballots, keep the highest column in each, and let that column write. So the work follows the
// indices, not the destination's size.
//
// If CLOVE_SLOTS is 0, each element of the destination has a ballot. Otherwise the ballots are a
// hash table with linear probing and a few slots for each column. A slot holds 0 or 1 + a column,
// and its key is that column's position, which never changes once the slot is taken.

#define CLOVE_SLOTS ((uint)args.slots)
#define CLOVE_WINNERS ((volatile global uint*)scratch)

CLOVE_INLINE uint clove_first_slot(CLOVE_PARAMS, ulong position) {
    const ulong mixed = position * 0x9e3779b97f4a7c15UL;
    const ulong hash = ((mixed ^ (mixed >> 32)) * 0xd6e8feb86659fd93UL) >> 32;
    return (uint)((hash * CLOVE_SLOTS) >> 32);
}

CLOVE_INLINE uint clove_next_slot(CLOVE_PARAMS, uint slot) { return slot + 1 == CLOVE_SLOTS ? 0 : slot + 1; }

CLOVE_INLINE long clove_slot_key(CLOVE_PARAMS, uint held) { return clove_load(CLOVE_ARGS, 0, held - 1).f0; }

CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item) {
    const uint own = (uint)column + 1;
#if CLOVE_PHASE == 1 // clear
    if (CLOVE_SLOTS == 0) {
        CLOVE_WINNERS[item.f0] = 0;
    } else {
        global uint* share = (global uint*)CLOVE_WINNERS + CLOVE_SLOTS_PER_COLUMN * (size_t)column;
        for (int i = 0; i < CLOVE_SLOTS_PER_COLUMN; i++) share[i] = 0;
    }
#elif CLOVE_PHASE == 2 // claim
    long slot = item.f0;
    if (CLOVE_SLOTS != 0) {
        for (slot = clove_first_slot(CLOVE_ARGS, item.f0);; slot = clove_next_slot(CLOVE_ARGS, slot)) {
            const uint held = atomic_cmpxchg(CLOVE_WINNERS + slot, 0u, own);
            if (held == 0) return;
            if (clove_slot_key(CLOVE_ARGS, held) == item.f0) break;
        }
    }
    atomic_max(CLOVE_WINNERS + slot, own);
#elif CLOVE_PHASE == 3 // write the winners
    uint held;
    if (CLOVE_SLOTS == 0) {
        held = CLOVE_WINNERS[item.f0];
    } else {
        for (uint slot = clove_first_slot(CLOVE_ARGS, item.f0);; slot = clove_next_slot(CLOVE_ARGS, slot)) {
            held = CLOVE_WINNERS[slot];
            if (held == own || clove_slot_key(CLOVE_ARGS, held) == item.f0) break;
        }
    }
    if (held == own) clove_write(CLOVE_ARGS, 0, item.f0, item);
#else // write all
    clove_write(CLOVE_ARGS, 0, item.f0, item);
#endif
}
