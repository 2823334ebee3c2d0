// Float16 products with Hopper's wgmma, which reads its operands from local memory while
// the work-items go on. Each half of a group of 256 computes 64 by 128 of the result.
// Both operands are wide. See hopper.go for how the lines that say sm_90a are built.
//
// A slab is 128 lines by 64 depths of one operand, in strips of 128 bytes that run as its
// memory does. Two slabs are on their way while a third is multiplied:
//
//     K-major:   strip s is line s
//     otherwise: strip s is depth s % 64 of the 64 lines from s / 64 * 64
//
// Chunk c of strip s lies at c ^ s % 8, as wgmma expects. What is past an edge is zero.

#define CLOVE_SLABS 3
#define CLOVE_SLAB_BYTES (128 * 128)

// Starts to copy a slab whose corner is `from`. So many lines and depths are left.
CLOVE_INLINE void clove_copy_slab(uint slab, bool k_major, const global uchar* from, long line_step, long depth_step,
                                  clove_index lines, clove_index depths) {
    const uint strip = (uint)get_local_id(0) / 8, chunk = (uint)get_local_id(0) % 8;
    from += strip * (k_major ? line_step : depth_step) + chunk * 16;
    CLOVE_EACH(j, 4) {
        const uint line = k_major ? strip + 32 * j : 8 * chunk + j / 2 * 64, depth = k_major ? 8 * chunk : strip + j % 2 * 32;
        asm volatile("cp.async.cg.shared.global.L2::128B [%0], [%1], 16, %2;"
                     :: "r"(slab + (strip + 32 * j) * 128 + (chunk ^ strip % 8) * 16),
                        "l"(from + (k_major ? 32 * j * line_step : j % 2 * 32 * depth_step + j / 2 * 128)),
                        "r"(line < lines && depth < depths ? 16 : 0) : "memory");
    }
}

// Describes 16 depths of a slab to wgmma: their address, the bytes to the next 64 lines unless
// it is K-major, those to the next 8 strips, and the shuffle of the chunks.
CLOVE_INLINE ulong clove_describe(uint slab, bool k_major, uint step) {
    const uint address = slab + step * (k_major ? 32 : 16 * 128);
    return (address & 0x3ffff) >> 4 | (k_major ? 1UL : 64 * 128UL >> 4) << 16 | 8 * 128UL >> 4 << 32 | 1UL << 62;
}

#define CLOVE_FOUR(i) "+f"(sums[i]), "+f"(sums[i + 1]), "+f"(sums[i + 2]), "+f"(sums[i + 3])
#define CLOVE_SIXTEEN(i) CLOVE_FOUR(i), CLOVE_FOUR(i + 4), CLOVE_FOUR(i + 8), CLOVE_FOUR(i + 12)
#define CLOVE_SUMS CLOVE_SIXTEEN(0), CLOVE_SIXTEEN(16), CLOVE_SIXTEEN(32), CLOVE_SIXTEEN(48)

CLOVE_INLINE void clove_multiply(float* sums, ulong left, ulong right) {
    asm volatile("//sm_90a wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63}, "
                 "%64, %65, 1, 1, 1, %66, %67;"
                 : CLOVE_SUMS : "l"(left), "l"(right), "n"(1 - CLOVE_LEFT_K_MAJOR), "n"(1 - CLOVE_RIGHT_K_MAJOR) : "memory");
}

#define CLOVE_COPY(slab, SIDE, side, first_line, lines, done)                                                        \
    clove_copy_slab(slab, CLOVE_##SIDE##_K_MAJOR, side + (long)((done) * side##_depth_step), side##_line_step, side##_depth_step, \
                    (clove_index)(lines) - (first_line), task.depth - (done));

// The left slab of a stage is followed by the right one.
#define CLOVE_COPY_BOTH(stage, done) {                                                                \
    if ((done) < task.depth) {                                                                        \
        CLOVE_COPY(first + 2 * (stage) * CLOVE_SLAB_BYTES, LEFT, left, task.row, rows, done)          \
        CLOVE_COPY(first + (2 * (stage) + 1) * CLOVE_SLAB_BYTES, RIGHT, right, task.column, columns, done) \
    }                                                                                                 \
    asm volatile("cp.async.commit_group;" ::: "memory");                                              \
}

CLOVE_KERNEL clove_matmul_hopper(CLOVE_PARAMS, CLOVE_PRODUCT_PARAMS) {
    local uint4 slabs[2 * CLOVE_SLABS * CLOVE_SLAB_BYTES / 16] __attribute__((aligned(1024)));
    const uint me = get_local_id(0), first = (size_t)slabs;
    const clove_task task = clove_task_of(rows, columns, depth, splits, span);
    const global uchar* left = clove_left(CLOVE_ARGS, task.batch) + (long)(task.row * left_line_step + task.first * left_depth_step);
    const global uchar* right = clove_right(CLOVE_ARGS, task.batch) + (long)(task.column * right_line_step + task.first * right_depth_step);

    float sums[64];
    CLOVE_EACH(i, 64) sums[i] = 0;
    CLOVE_COPY_BOTH(0, 0)
    CLOVE_COPY_BOTH(1, CLOVE_DEPTH)

    uint stage = 0, spare = 2;
#pragma unroll 1
    for (clove_index done = 0; done < task.depth; done += CLOVE_DEPTH) {
        asm volatile("cp.async.wait_group 1;\n//sm_90a fence.proxy.async.shared::cta;" ::: "memory");
        barrier(CLK_LOCAL_MEM_FENCE);
        CLOVE_COPY_BOTH(spare, done + 2 * CLOVE_DEPTH)
        const uint slab = first + 2 * stage * CLOVE_SLAB_BYTES;
        asm volatile("//sm_90a wgmma.fence.sync.aligned;" : CLOVE_SUMS :: "memory");
        CLOVE_EACH(step, CLOVE_DEPTH / 16)
            clove_multiply(sums, clove_describe(slab + me / 128 * CLOVE_SLAB_BYTES / 2, CLOVE_LEFT_K_MAJOR, step),
                           clove_describe(slab + CLOVE_SLAB_BYTES, CLOVE_RIGHT_K_MAJOR, step));
        asm volatile("//sm_90a wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" : CLOVE_SUMS :: "memory");
        spare = stage;
        stage = stage + 1 < CLOVE_SLABS ? stage + 1 : 0;
    }

    global uchar* result = clove_result(CLOVE_ARGS);
    CLOVE_EACH(j, 16) CLOVE_EACH(i, 2)
        clove_put_pair(result, partials, task.origin, rows, columns, task.row + me / 32 * 16 + 8 * i + me % 32 / 4,
                       task.column + 8 * j + me % 4 * 2, sums[4 * j + 2 * i], sums[4 * j + 2 * i + 1]);
}
