// One pass. A group sorts a tile by one digit in local memory, so that it can write
// each bin's items as one run. Each warp takes a contiguous part of the tile:
//
//     warp 0                  warp 1
//     0 1 … 31 0 1 … 31 …     32 33 … 63 32 33 … 63 …
//
// The warps first count their digits, which tells each where its items of each bin
// go. Then a warp ranks one item from each lane at a time: behind the items that
// it has placed, and those of lower lanes with the same digit.
//
// Where the device has no warps, 16 work-items are a logical one. On NVIDIA a part is one tile,
// which learns where its runs go by looking back at the tiles before it. Elsewhere the ledger says so.

#ifdef CLOVE_WARP
#define CLOVE_LANES CLOVE_WARP
#define CLOVE_CURSOR_SHIFT 0
#else
// A cursor's low half has a bit for each lane that now holds the digit.
#define CLOVE_LANES (CLOVE_GROUP < 16 ? CLOVE_GROUP : 16)
#define CLOVE_CURSOR_SHIFT 16
#endif
#define CLOVE_WARPS (CLOVE_GROUP / CLOVE_LANES)
#define CLOVE_TILE (CLOVE_GROUP * CLOVE_ITEMS)
#define CLOVE_BIN(item) clove_digit(CLOVE_KEY(item), shift)

#if CLOVE_NVIDIA

// A tile's word in the ledger is a count and a two-bit state. The states move on by
// two with each pass, so that what one pass leaves means "not yet" to the next.
#if CLOVE_LONG_LEDGER
typedef ulong clove_word;
#define CLOVE_OBSERVE clove_observe_long
#define CLOVE_PUBLISH clove_publish_long
#else
typedef uint clove_word;
#define CLOVE_OBSERVE clove_observe
#define CLOVE_PUBLISH clove_publish
#endif
enum { CLOVE_NOT_YET, CLOVE_OWN_COUNT, CLOVE_RUNNING_COUNT };

CLOVE_INLINE void clove_post(global clove_word* word, uint ordinal, uint state, clove_word count) {
    CLOVE_PUBLISH(word, count << 2 | ((2 * ordinal + state) & 3));
}

// Adds up one bin of the tiles before a part. Those hold earlier tickets, so they are
// running or done, and each posts its own count without waiting for another.
CLOVE_INLINE clove_word clove_look_back(const global clove_word* bins, uint part, uint ordinal) {
    clove_word sum = 0;
    for (int next = (int)part - 1; next >= 0;) {
        clove_word words[CLOVE_REACH];
#pragma unroll
        for (int k = 0; k < CLOVE_REACH; k++) words[k] = CLOVE_OBSERVE(bins + (size_t)max(next - k, 0) * CLOVE_BINS);
#pragma unroll
        for (int k = 0; k < CLOVE_REACH; k++) {
            const uint state = ((uint)words[k] - 2 * ordinal) & 3;
            if (state == CLOVE_NOT_YET) break;
            sum += words[k] >> 2;
            if (state == CLOVE_RUNNING_COUNT) return sum;
            next--;
        }
    }
    return sum;
}

#endif

// Reads a lane's share of its warp's items. Past the row's end it repeats the last item.
CLOVE_INLINE void clove_read_share(CLOVE_PARAMS, clove_pass pass, clove_index row, clove_index columns,
                                     clove_index start, bool whole, clove_item* items, clove_value* values) {
    if (whole && !pass.first) {
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS; k++) items[k] = (pass.from_items + start)[k * CLOVE_LANES];
#pragma unroll
        for (int k = 0; k < CLOVE_VALUES * CLOVE_ITEMS; k++) values[k] = (pass.from_values + start)[k * CLOVE_LANES];
    } else if (pass.first) {
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS; k++) {
            const clove_index column = min(start + k * CLOVE_LANES, columns - 1);
            items[k] = CLOVE_FETCH(column);
            values[k] = CLOVE_LOAD_VALUE(row, column);
        }
    } else {
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS; k++) {
            const clove_index column = min(start + k * CLOVE_LANES, columns - 1);
            items[k] = CLOVE_REREAD(column);
            if (CLOVE_VALUES) values[k] = pass.from_values[column];
        }
    }
}

CLOVE_KERNEL clove_radix_pass(CLOVE_PARAMS, CLOVE_PASS_PARAMS) {
    local clove_item staged_items[CLOVE_TILE];
    local clove_value staged_values[CLOVE_VALUES ? CLOVE_TILE : 1];
    local uint cursors[CLOVE_WARPS][CLOVE_BINS];
    // For each bin, its place in the row less its place in the tile.
    CLOVE_LOCAL_BINS(offsets);
    local uint padding_end;

    const uint me = get_local_id(0), warp = me / CLOVE_LANES, lane = me % CLOVE_LANES, shift = digit;
    const uint slot = (uint)get_group_id(0) / (uint)parts;
    const clove_index row = first_row + slot;
    const uint varied = clove_varied(outlines + slot);
    const clove_pass pass = clove_pass_of(varied, shift, row, slot, columns, CLOVE_SIDES_ARGS);

#if CLOVE_NVIDIA
    local uint ticket, warp_sums[CLOVE_BINS / 32];
    if (me == 0) ticket = atomic_inc(&outlines[slot].tickets[shift]);
    if (!(varied >> shift & 1)) return;
    CLOVE_SHARE(i, CLOVE_WARPS * CLOVE_BINS) (&cursors[0][0])[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint part = ticket;
    global clove_word* words = (global clove_word*)ledger + slot * parts * CLOVE_BINS + me;
    const clove_index first = (clove_index)part * CLOVE_TILE;
    const uint tiles = 1;
#else
    local clove_index places[CLOVE_BINS];
    const clove_index first = (uint)get_group_id(0) % (uint)parts * span;
    const uint tiles = varied >> shift & 1 ? (min(span, columns - first) + CLOVE_TILE - 1) / CLOVE_TILE : 0;
    CLOVE_SHARE(bin, CLOVE_BINS) places[bin] = ledger[get_group_id(0) * CLOVE_BINS + bin];
#endif

    for (uint done = 0; done < tiles; done++) {
        const clove_index tile = first + done * CLOVE_TILE;
#if !CLOVE_NVIDIA
        CLOVE_SHARE(bin, CLOVE_BINS) for (uint t = 0; t < CLOVE_WARPS; t++) cursors[t][bin] = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
#endif
        // A row's last tile is padded with its last item. The copies are ranked like
        // any other, right behind it, and are not written.
        const uint padding = CLOVE_TILE - min((clove_index)columns - tile, (clove_index)CLOVE_TILE);
        const clove_index start = tile + warp * (CLOVE_LANES * CLOVE_ITEMS) + lane;
        clove_item items[CLOVE_ITEMS];
        clove_value values[CLOVE_ITEMS];
        clove_read_share(CLOVE_ARGS, pass, row, columns, start, padding == 0, items, values);
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS; k++) atomic_inc(&cursors[warp][CLOVE_BIN(items[k])]);
        barrier(CLK_LOCAL_MEM_FENCE);

#if CLOVE_NVIDIA
        // A work-item looks after the bin with its number.
        uint count = 0, through = 0;
        if (me < CLOVE_BINS) {
#pragma unroll
            for (uint t = 0; t < CLOVE_WARPS; t++) count += cursors[t][me];
            clove_post(words + (size_t)part * CLOVE_BINS, pass.ordinal, part ? CLOVE_OWN_COUNT : CLOVE_RUNNING_COUNT, count);
            through = count;
#pragma unroll
            for (uint distance = 1; distance < 32; distance *= 2) {
                const uint below = clove_shuffle_up(through, distance);
                if (me % 32 >= distance) through += below;
            }
            if (me % 32 == 31) warp_sums[me / 32] = through;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < CLOVE_BINS) {
            uint place = through - count;
#pragma unroll
            for (uint w = 0; w < CLOVE_BINS / 32 - 1; w++) place += w < me / 32 ? warp_sums[w] : 0;
            offsets[me] = outlines[slot].starts[shift][me] - place;
#pragma unroll
            for (uint t = 0; t < CLOVE_WARPS; t++) {
                const uint own = cursors[t][me];
                cursors[t][me] = place << CLOVE_CURSOR_SHIFT;
                place += own;
            }
        }
#else
        CLOVE_SHARE(bin, CLOVE_BINS) {
            uint count = 0;
            for (uint t = 0; t < CLOVE_WARPS; t++) count += cursors[t][bin];
            offsets[bin] = count;
        }
        clove_sum_bins(offsets);
        CLOVE_SHARE(bin, CLOVE_BINS) {
            uint place = offsets[bin];
            offsets[bin] = places[bin] - place;
            for (uint t = 0; t < CLOVE_WARPS; t++) {
                const uint own = cursors[t][bin];
                cursors[t][bin] = place << CLOVE_CURSOR_SHIFT;
                place += own;
            }
            places[bin] = offsets[bin] + place;
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);

        uint rank;
#pragma unroll
        for (int k = 0; k < CLOVE_ITEMS; k++) {
            const uint bin = CLOVE_BIN(items[k]);
            local uint* cursor = &cursors[warp][bin];
#ifdef CLOVE_WARP
            const clove_lane_mask peers = clove_peers(bin, 8);
            rank = *cursor + popcount(peers & clove_lanes_below());
            clove_warp_barrier();
            if (peers >> lane == 1) *cursor = rank + 1;
            clove_warp_barrier();
#else
            atomic_add(cursor, 1u << lane);
            barrier(CLK_LOCAL_MEM_FENCE);
            const uint seen = *cursor;
            rank = (seen >> 16) + popcount(seen & ((1u << lane) - 1));
            barrier(CLK_LOCAL_MEM_FENCE);
            atomic_add(cursor, (1u << 16) - (1u << lane));
#endif
            staged_items[rank] = items[k];
            if (CLOVE_VALUES) staged_values[rank] = values[k];
        }
        if (me == CLOVE_GROUP - 1) padding_end = rank + 1;

#if CLOVE_NVIDIA
        if (me < CLOVE_BINS && part > 0) {
            const clove_word before = clove_look_back(words, part, pass.ordinal);
            clove_post(words + (size_t)part * CLOVE_BINS, pass.ordinal, CLOVE_RUNNING_COUNT, before + count);
            offsets[me] += before;
        }
#endif
        barrier(CLK_LOCAL_MEM_FENCE);

#define CLOVE_WRITE_STAGED(i, last)                                                               \
    clove_write(CLOVE_ARGS, &pass, last, row, columns, offsets[CLOVE_BIN(staged_items[i])] + (i), \
                staged_items[i], CLOVE_CARRIED(staged_values[i]))
        if (padding > 0) {
#pragma unroll 4
            for (uint i = me; i < CLOVE_TILE; i += CLOVE_GROUP)
                if (padding_end - 1 - i >= padding) CLOVE_WRITE_STAGED(i, pass.last);
        } else if (pass.last) {
#pragma unroll
            for (uint k = 0; k < CLOVE_ITEMS; k++) CLOVE_WRITE_STAGED(me + k * CLOVE_GROUP, true);
        } else {
#pragma unroll
            for (uint k = 0; k < CLOVE_ITEMS; k++) CLOVE_WRITE_STAGED(me + k * CLOVE_GROUP, false);
        }
    }
}
