// Float16 products in NVIDIA's tensor cores, which sum in float32. A group of four warps
// computes 128 by 128 of the result, and each warp a quarter.
//
// The operands pass through local memory a slab of 32 depths at a time, as they lie, in
// chunks of 16 bytes. While one slab is multiplied the next is copied:
//
//     global ──cp.async──▶ slab[0], slab[1] ──ldmatrix──▶ registers ──mma──▶ sums
//
// What is past an edge is filled with zeros.

#define CLOVE_LINES 128
#define CLOVE_CHUNKS (CLOVE_LINES * CLOVE_DEPTH / 8)

// A slab is strips of memory: lines if the operand is K-major, and else depths. Their chunks
// are shuffled so that the same one of 8 neighbouring strips covers all banks.
CLOVE_INLINE uint clove_cell(bool k_major, uint strip, uint chunk) {
    return k_major ? strip * 4 + (chunk ^ (strip >> 1 & 3)) : strip * 16 + (chunk ^ (strip & 7));
}

// Starts to copy a slab whose corner is `from`. So many lines and depths are left.
CLOVE_INLINE void clove_copy_slab(local uint4* slab, bool k_major, bool dense, bool wide, const global uchar* from,
                                  long line_step, long depth_step, clove_index lines, clove_index depths) {
    const uint me = get_local_id(0), length = k_major ? CLOVE_DEPTH : CLOVE_LINES, read = wide ? 8 : 1;
    const uint strip = me * read / length, place = me * read % length, apart = CLOVE_GROUP * read / length;
    const long strip_step = k_major ? line_step : depth_step;
    const clove_index strips = place < (k_major ? depths : lines) ? (k_major ? lines : depths) : 0;
    from += strip * strip_step + place * (dense ? 2 : k_major ? depth_step : line_step);
    if (wide) {
        CLOVE_EACH(j, CLOVE_CHUNKS / CLOVE_GROUP) {
            const uint to = (size_t)(slab + clove_cell(k_major, strip + j * apart, place / 8));
            // Going through the first-level cache, as .ca does, is a quarter quicker than going round it.
            asm volatile("cp.async.ca.shared.global.L2::128B [%0], [%1], 16, %2;"
                         :: "r"(to), "l"(from + j * apart * strip_step), "r"(strip + j * apart < strips ? 16 : 0) : "memory");
        }
        return;
    }
    ushort items[8 * CLOVE_CHUNKS / CLOVE_GROUP];
    CLOVE_EACH(j, 8 * CLOVE_CHUNKS / CLOVE_GROUP) {
        items[j] = strip + j * apart < strips ? *(const global ushort*)from : 0;
        from += apart * strip_step;
    }
    CLOVE_EACH(j, 8 * CLOVE_CHUNKS / CLOVE_GROUP)
        ((local ushort*)(slab + clove_cell(k_major, strip + j * apart, place / 8)))[place % 8] = items[j];
}

// Takes 16 lines by 16 depths into a warp's registers: the first 8 lines and then the
// others for the first 8 depths, and the same for the rest.
CLOVE_INLINE void clove_take(uint* hand, const local uint4* slab, bool k_major, uint line, uint depth) {
    const uint lane = get_local_id(0) % 32;
    line += lane & 8;
    depth += lane / 16 * 8;
    const uint from = (size_t)(slab + (k_major ? clove_cell(true, line + lane % 8, depth / 8) : clove_cell(false, depth + lane % 8, line / 8)));
    if (k_major) asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                           : "=r"(hand[0]), "=r"(hand[1]), "=r"(hand[2]), "=r"(hand[3]) : "r"(from) : "memory");
    else asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                      : "=r"(hand[0]), "=r"(hand[1]), "=r"(hand[2]), "=r"(hand[3]) : "r"(from) : "memory");
}

#define CLOVE_COPY(SIDE, side, first_line, lines, done)                                                                 \
    clove_copy_slab(side##_slabs[(done) / CLOVE_DEPTH % 2], CLOVE_##SIDE##_K_MAJOR, CLOVE_##SIDE##_DENSE, CLOVE_##SIDE##_WIDE, \
                    side + (long)((done) * side##_depth_step), side##_line_step, side##_depth_step,                     \
                    (clove_index)(lines) - (first_line), task.depth - (done));

#define CLOVE_COPY_BOTH(done) if ((done) < task.depth) {   \
    CLOVE_COPY(LEFT, left, task.row, rows, done)           \
    CLOVE_COPY(RIGHT, right, task.column, columns, done)   \
}

CLOVE_KERNEL clove_matmul(CLOVE_PARAMS, CLOVE_PRODUCT_PARAMS) {
    local uint4 left_slabs[2][CLOVE_CHUNKS], right_slabs[2][CLOVE_CHUNKS];
    const uint me = get_local_id(0), top = me / 64 * 64, edge = me / 32 % 2 * 64;
    const clove_task task = clove_task_of(rows, columns, depth, splits, span);
    const global uchar* left = clove_left(CLOVE_ARGS, task.batch) + (long)(task.row * left_line_step + task.first * left_depth_step);
    const global uchar* right = clove_right(CLOVE_ARGS, task.batch) + (long)(task.column * right_line_step + task.first * right_depth_step);

    float sums[4][8][4];
    CLOVE_EACH(i, 4) CLOVE_EACH(j, 8) CLOVE_EACH(e, 4) sums[i][j][e] = 0;
    CLOVE_COPY_BOTH(0)
    asm volatile("cp.async.commit_group;" ::: "memory");
    CLOVE_COPY_BOTH(CLOVE_DEPTH)

#pragma unroll 1
    for (clove_index done = 0; done < task.depth; done += CLOVE_DEPTH) {
        asm volatile("cp.async.commit_group; cp.async.wait_group 1;" ::: "memory");
        barrier(CLK_LOCAL_MEM_FENCE);
        // Taking the whole slab at once frees it for the one after the next.
        uint a[2][4][4], b[2][4][4];
        CLOVE_EACH(step, 2) CLOVE_EACH(i, 4) {
            clove_take(a[step][i], left_slabs[done / CLOVE_DEPTH % 2], CLOVE_LEFT_K_MAJOR, top + 16 * i, 16 * step);
            clove_take(b[step][i], right_slabs[done / CLOVE_DEPTH % 2], CLOVE_RIGHT_K_MAJOR, edge + 16 * i, 16 * step);
        }
        CLOVE_EACH(step, 2) {
            CLOVE_EACH(i, 4) CLOVE_EACH(j, 8)
                asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
                    : "+f"(sums[i][j][0]), "+f"(sums[i][j][1]), "+f"(sums[i][j][2]), "+f"(sums[i][j][3])
                    : "r"(a[step][i][0]), "r"(a[step][i][1]), "r"(a[step][i][2]), "r"(a[step][i][3]),
                      "r"(b[step][j / 2][j % 2]), "r"(b[step][j / 2][j % 2 + 2]));
            if (step == 0) {
                barrier(CLK_LOCAL_MEM_FENCE);
                CLOVE_COPY_BOTH(done + 2 * CLOVE_DEPTH)
            }
        }
    }

    global uchar* result = clove_result(CLOVE_ARGS);
    CLOVE_EACH(i, 8) CLOVE_EACH(j, 8)
        clove_put_pair(result, partials, task.origin, rows, columns, task.row + top + 8 * i + me % 32 / 4,
                       task.column + edge + 8 * j + me % 4 * 2, sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]);
}
