// A scan in one pass (Merrill and Garland's decoupled look-back). A group takes one
// tile and posts its total at once. One warp then reads the posts before it, back to
// the nearest that is complete, and posts the total of all up to its own tile:
//
//     tile    0         1         2        3        4
//     post    complete  complete  partial  partial  looks at 3, 2 and 1
//
// Tiles are dealt out by ticket, so a group waits only for groups that are running.
// Which posts are complete varies from run to run: the operator must be exact.
//
// Each 32 bits of a total share a 64-bit word with the state, so no fence is needed.
// Words whose states differ were read in the middle of a change.

#define CLOVE_EMPTY 0
#define CLOVE_PARTIAL 1
#define CLOVE_COMPLETE 2

typedef union { clove_item item; uint words[CLOVE_WORDS(clove_item)]; } clove_post;

// The board has the ticket counter, and then each tile's post.
#define CLOVE_POST(number) (board + ((size_t)(number) + 1) * CLOVE_POST_WORDS)

CLOVE_KERNEL clove_scan_clear(CLOVE_PARAMS, ulong words, global ulong* board) {
    if (get_global_id(0) < words) board[get_global_id(0)] = 0;
}

CLOVE_INLINE void clove_write_post(global ulong* place, uint state, clove_item total) {
    const clove_post post = {total};
#pragma unroll
    for (int w = 0; w < CLOVE_WORDS(clove_item); w++) clove_publish_long(place + w, upsample(state, post.words[w]));
}

CLOVE_INLINE uint clove_read_post(global const ulong* place, clove_post* post) {
    uint state = CLOVE_EMPTY;
#pragma unroll
    for (int w = 0; w < CLOVE_WORDS(clove_item); w++) {
        const ulong word = clove_observe_long(place + w);
        post->words[w] = word;
        state = w == 0 || state == word >> 32 ? word >> 32 : CLOVE_EMPTY;
    }
    return state;
}

// Gives lane 0 the total of the tiles before `number`.
CLOVE_INLINE clove_item clove_look_back(CLOVE_PARAMS, global const ulong* board, int number) {
    const uint lane = get_local_id(0);
    clove_item carry = CLOVE_IDENTITY;
    uint complete = 0;
    for (int mine = number - 1 - (int)lane; !complete; mine -= CLOVE_WARP) {
        clove_post post = {CLOVE_IDENTITY};
        uint needed;
        for (;;) {
            const uint state = mine < 0 ? CLOVE_COMPLETE : clove_read_post(CLOVE_POST(mine), &post);
            complete = clove_ballot(state == CLOVE_COMPLETE);
            needed = complete ^ (complete - 1);
            if (!(clove_ballot(state == CLOVE_EMPTY) & needed)) break;
        }
        if (!(needed >> lane & 1)) post.item = CLOVE_IDENTITY;
#pragma unroll
        for (uint distance = 1; distance < CLOVE_WARP; distance *= 2) {
            clove_post earlier;
#pragma unroll
            for (int w = 0; w < CLOVE_WORDS(clove_item); w++) earlier.words[w] = clove_shuffle_down(post.words[w], distance);
            if (lane + distance < CLOVE_WARP) post.item = CLOVE_COMBINE(earlier.item, post.item);
        }
        carry = CLOVE_COMBINE(post.item, carry);
    }
    return carry;
}

CLOVE_KERNEL clove_scan_once(CLOVE_PARAMS, ulong count, global ulong* board, CLOVE_FLAT_PARAMS) {
    local clove_tile tile;
    local clove_item carry;
    local uint ticket;
    const uint me = get_local_id(0);
    if (me == 0) ticket = atomic_inc((global uint*)board);
    barrier(CLK_LOCAL_MEM_FENCE);
    const uint number = ticket;
    const clove_index first = (clove_index)number * CLOVE_TILE;
    const uint length = min((clove_index)count - first, (clove_index)CLOVE_TILE);

    clove_load_tile(CLOVE_ARGS, CLOVE_FLAT_ARGS, &tile, first, length);
    const uint starts = clove_run_starts(CLOVE_FLAT_ARGS, &tile, first, length);
    const clove_prefix runs = clove_group_scan(CLOVE_ARGS, tile.partials, clove_scan_run(CLOVE_ARGS, &tile, starts, length, true));
    const clove_partial all = runs.all;
    if (me < CLOVE_WARP) {
        // Nothing before the start of a segment matters to later tiles.
        if (me == 0) clove_write_post(CLOVE_POST(number), CLOVE_RESTARTED(all) ? CLOVE_COMPLETE : CLOVE_PARTIAL, all.total);
        const clove_item earlier = clove_look_back(CLOVE_ARGS, board, number);
        if (me == 0) {
            if (!CLOVE_RESTARTED(all)) clove_write_post(CLOVE_POST(number), CLOVE_COMPLETE, CLOVE_COMBINE(earlier, all.total));
            carry = earlier;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    const clove_carry before = clove_run_carry(CLOVE_ARGS, clove_no_carry(CLOVE_ARGS), clove_partial_of(carry, false), runs);
    clove_finish_run(CLOVE_ARGS, &tile, starts, length, before);
    clove_store_tile(CLOVE_ARGS, CLOVE_FLAT_ARGS, &tile, first, length, before, CLOVE_IDENTITY);
}
