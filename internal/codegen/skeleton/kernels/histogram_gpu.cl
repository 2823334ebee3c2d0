// A group takes a span of the columns, and gathers its results in local memory.

#if CLOVE_SUMMING

// Float additions must come in a fixed order, so each work-item has a table of its own:
//
//     bin 0:  item 0, item 1, …
//     bin 1:  item 0, item 1, …

#define CLOVE_ADD(item, bin) own[(uint)bin][me] = clove_add(own[(uint)bin][me], clove_weight(item))

CLOVE_KERNEL clove_sum_by_key(CLOVE_PARAMS, ulong count, ulong wide, ulong bins, ulong span, global clove_sum* tables) {
    local clove_sum own[CLOVE_WINDOW][CLOVE_GROUP];
    const uint me = get_local_id(0);
    const clove_index first = get_group_id(0) * span, end = min(first + span, count);

    for (uint bin = 0; bin < (uint)bins; bin++) own[bin][me] = clove_zero();
    CLOVE_WALK(first, end, CLOVE_ADD)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = me; bin < (uint)bins; bin += CLOVE_GROUP) {
        clove_sum total = clove_zero();
        for (uint k = 0; k < CLOVE_GROUP; k++) total = clove_add(total, own[bin][(k + me) % CLOVE_GROUP]);
        tables[get_group_id(0) * bins + bin] = total;
    }
}

#else

CLOVE_KERNEL clove_count_clear(CLOVE_PARAMS, ulong bins, global long* counts) {
    if (get_global_id(0) < bins) counts[get_global_id(0)] = 0;
}

// Adds to a 64-bit count by halves, since OpenCL C 1.2 has only 32-bit atomics.
CLOVE_INLINE void clove_deposit(global uint* counts, ulong bin, uint more) {
#if CLOVE_LONG
    if (atomic_add(counts + 2 * bin, more) > ~more) atomic_inc(counts + 2 * bin + 1);
#else
    atomic_add(counts + 2 * bin, more);
#endif
}

#if CLOVE_DIRECT

// Each bin has several counters side by side, one for each of some neighbouring
// work-items. So equal keys do not queue for one counter, nor others for one bank.
#define CLOVE_COUNT(item, bin) atomic_inc(mine + ((uint)bin << (uint)copy_bits))

CLOVE_KERNEL clove_count(CLOVE_PARAMS, ulong count, ulong wide, ulong bins, ulong span, ulong copy_bits, global uint* counts) {
    local uint counters[CLOVE_COUNTERS];
    const uint me = get_local_id(0), copies = 1u << copy_bits;
    const clove_index first = get_group_id(0) * span, end = min(first + span, count);
    local uint* mine = counters + (me & (copies - 1));

    for (uint i = me; i < (uint)bins * copies; i += CLOVE_GROUP) counters[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_WALK(first, end, CLOVE_COUNT)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = me; bin < bins; bin += CLOVE_GROUP) {
        uint total = 0;
        for (uint k = 0; k < copies; k++) total += counters[bin * copies + ((k + me) & (copies - 1))];
        if (total) clove_deposit(counts, bin, total);
    }
}

#else

// The bins do not fit, so local memory is a cache. The first key to reach a slot keeps
// it, and others go to global memory. Frequent keys, which would queue there, are
// likely to come first. A slot's tag is one more than the high part of its key.
#define CLOVE_SLOTS (CLOVE_COUNTERS / 2)
#define CLOVE_SCRAMBLE(tag) ((tag) * 0x9e3779b1u >> 16)

// A work-item remembers where its last key went, which spares a run of equal keys the
// queue for one tag.
#define CLOVE_COUNT(item, bin) {                                                                    \
    const uint tag = bin / CLOVE_SLOTS + 1, slot = ((uint)bin ^ CLOVE_SCRAMBLE(tag)) % CLOVE_SLOTS; \
    if (bin != last) owner = atomic_cmpxchg(tags + slot, 0, tag);                                   \
    last = bin;                                                                                     \
    if (owner == 0 || owner == tag) atomic_inc(counters + slot);                                    \
    else clove_deposit(counts, bin, 1);                                                             \
}

CLOVE_KERNEL clove_count(CLOVE_PARAMS, ulong count, ulong wide, ulong bins, ulong span, ulong copy_bits, global uint* counts) {
    local uint tags[CLOVE_SLOTS], counters[CLOVE_SLOTS];
    ulong last = bins;
    uint owner = 0;
    const clove_index first = get_group_id(0) * span, end = min(first + span, count);

    for (uint slot = get_local_id(0); slot < CLOVE_SLOTS; slot += CLOVE_GROUP) tags[slot] = counters[slot] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    CLOVE_WALK(first, end, CLOVE_COUNT)
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint slot = get_local_id(0); slot < CLOVE_SLOTS; slot += CLOVE_GROUP) {
        const uint tag = tags[slot];
        if (tag) clove_deposit(counts, (ulong)(tag - 1) * CLOVE_SLOTS + (slot ^ CLOVE_SCRAMBLE(tag)) % CLOVE_SLOTS, counters[slot]);
    }
}

#endif
#endif
