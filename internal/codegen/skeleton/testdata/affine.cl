// Items are maps x → scale*x + shift, which do not commute when they are composed.
// They lie at row*down + column*along. As keys they are their shift, and as weights
// their scale.

#define CLOVE_PARAMS global const clove_item* in, global const uchar* flags, global clove_item* out, ulong down, ulong along
#define CLOVE_ARGS in, flags, out, down, along
#define PLACE (row * down + column * along)

typedef struct { uint scale, shift; } clove_item;
typedef struct { clove_item lanes[2]; } clove_wide;

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, clove_index row, clove_index column) { return in[PLACE]; }
CLOVE_INLINE void clove_store(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item) { out[PLACE] = item; }
CLOVE_INLINE bool clove_starts(CLOVE_PARAMS, clove_index row, clove_index column) { return flags[PLACE]; }
CLOVE_INLINE clove_item clove_identity(CLOVE_PARAMS) { return (clove_item){1, 0}; }

CLOVE_INLINE clove_item clove_combine(CLOVE_PARAMS, clove_item earlier, clove_item later) {
    return (clove_item){earlier.scale * later.scale, earlier.shift * later.scale + later.shift};
}

// Writes in reverse, which in place overwrites what other places load.
CLOVE_INLINE void clove_output(CLOVE_PARAMS, clove_index row, clove_index column, clove_item item, clove_item previous,
                               clove_item last) {
    out[down - 1 - column] = (clove_item){item.shift, previous.shift + 3 * last.shift};
}

CLOVE_INLINE clove_wide clove_load_wide(CLOVE_PARAMS, clove_index row, clove_index column) {
    return (clove_wide){{in[PLACE], in[PLACE + 1]}};
}

CLOVE_INLINE void clove_store_wide(CLOVE_PARAMS, clove_index row, clove_index column, clove_wide wide) {
    out[PLACE] = wide.lanes[0];
    out[PLACE + 1] = wide.lanes[1];
}

CLOVE_INLINE clove_item clove_lane(const clove_wide* wide, int lane) { return wide->lanes[lane]; }
CLOVE_INLINE void clove_set_lane(clove_wide* wide, int lane, clove_item item) { wide->lanes[lane] = item; }

CLOVE_INLINE bool clove_marked(clove_item item) { return item.shift & 1; }

typedef uint clove_sum;
CLOVE_INLINE ulong clove_key(clove_item item) { return item.shift; }
CLOVE_INLINE void clove_reject(CLOVE_PARAMS, clove_item item) { atomic_inc((global uint*)out); }
CLOVE_INLINE clove_sum clove_weight(clove_item item) { return item.scale; }
CLOVE_INLINE clove_sum clove_zero(void) { return 0; }
CLOVE_INLINE clove_sum clove_add(clove_sum a, clove_sum b) { return a + b; }
