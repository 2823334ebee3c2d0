// A work-item computes one tile of the result. For each slab of the depth it packs
// the left operand's rows, then the right one's columns a strip of one vector's
// width at a time, and multiplies the strip by a few rows at once in registers:
//
//     left[row][depth] × strip[depth][lanes] → sums[strip][row][lanes]
//
// The parts of complex numbers are packed apart.

#if CLOVE_PART_BYTES == 8
#define CLOVE_LANES 8
#else
#define CLOVE_LANES 16
#endif
typedef CLOVE_VECTOR(CLOVE_REAL, CLOVE_LANES) clove_vector;
typedef union { clove_vector vector; clove_real lanes[CLOVE_LANES]; } clove_lanes;

// As many rows as leave their sums in the vector registers.
#if defined(__AVX512F__)
#define CLOVE_BAND (12 / CLOVE_PARTS)
#else
#define CLOVE_BAND (6 / CLOVE_PARTS)
#endif

CLOVE_KERNEL clove_matmul(CLOVE_PARAMS, CLOVE_PRODUCT_PARAMS) {
    const clove_task task = clove_task_of(rows, columns, depth, splits, span);
    const uint height = min(rows - task.row, (ulong)CLOVE_TILE_ROWS), width = min(columns - task.column, (ulong)CLOVE_TILE_COLUMNS);
    const uint bands = (height + CLOVE_BAND - 1) / CLOVE_BAND, strips = (width + CLOVE_LANES - 1) / CLOVE_LANES;
    // Steps that the compiler knows let it pack with vectors.
    const long left_step = CLOVE_LEFT_K_MAJOR && CLOVE_LEFT_DENSE ? CLOVE_ITEM_BYTES : left_depth_step;
    const long right_step = !CLOVE_RIGHT_K_MAJOR && CLOVE_RIGHT_DENSE ? CLOVE_ITEM_BYTES : right_line_step;
    const global uchar* left = clove_left(CLOVE_ARGS, task.batch) + (long)(task.row * left_line_step + task.first * left_depth_step);
    const global uchar* right = clove_right(CLOVE_ARGS, task.batch) + (long)(task.column * right_line_step + task.first * right_depth_step);

    clove_real packed[CLOVE_TILE_ROWS][CLOVE_PARTS][CLOVE_DEPTH];
    clove_lanes strip[CLOVE_DEPTH][CLOVE_PARTS], sums[CLOVE_TILE_COLUMNS / CLOVE_LANES][CLOVE_TILE_ROWS][CLOVE_PARTS];

    for (clove_index done = 0; done < task.depth; done += CLOVE_DEPTH) {
        const uint slab = min(task.depth - done, (clove_index)CLOVE_DEPTH);
        for (uint row = 0; row < bands * CLOVE_BAND; row++) {
            const global uchar* line = left + (long)(min(row, height - 1) * left_line_step) + done * left_step;
            for (long k = 0; k < slab; k++) CLOVE_EACH(p, CLOVE_PARTS) packed[row][p][k] = clove_get(line + k * left_step, p);
        }
        for (uint s = 0; s < strips; s++) {
            const long lanes = min(width - s * CLOVE_LANES, (uint)CLOVE_LANES);
            for (uint k = 0; k < slab; k++) {
                const global uchar* line = right + (long)((done + k) * right_depth_step) + s * CLOVE_LANES * right_step;
                if (lanes == CLOVE_LANES) {
                    CLOVE_EACH(j, CLOVE_LANES) CLOVE_EACH(p, CLOVE_PARTS) strip[k][p].lanes[j] = clove_get(line + j * right_step, p);
                } else {
                    CLOVE_EACH(p, CLOVE_PARTS) strip[k][p].vector = 0;
                    for (long j = 0; j < lanes; j++) CLOVE_EACH(p, CLOVE_PARTS) strip[k][p].lanes[j] = clove_get(line + j * right_step, p);
                }
            }
            for (uint row = 0; row < height; row += CLOVE_BAND) {
                clove_vector sum[CLOVE_BAND][CLOVE_PARTS];
                CLOVE_EACH(i, CLOVE_BAND) CLOVE_EACH(p, CLOVE_PARTS) sum[i][p] = done ? sums[s][row + i][p].vector : (clove_vector)(0);
                for (uint k = 0; k < slab; k++) CLOVE_EACH(i, CLOVE_BAND) {
                    const clove_vector real = packed[row + i][0][k];
                    sum[i][0] = CLOVE_MULTIPLY_ADD(real, strip[k][0].vector, sum[i][0]);
#if CLOVE_PARTS == 2
                    const clove_vector imaginary = packed[row + i][1][k];
                    sum[i][1] = fma(real, strip[k][1].vector, sum[i][1]);
                    sum[i][0] = fma(-imaginary, strip[k][1].vector, sum[i][0]);
                    sum[i][1] = fma(imaginary, strip[k][0].vector, sum[i][1]);
#endif
                }
                CLOVE_EACH(i, CLOVE_BAND) CLOVE_EACH(p, CLOVE_PARTS) sums[s][row + i][p].vector = sum[i][p];
            }
        }
    }

    global uchar* result = clove_result(CLOVE_ARGS);
    for (uint row = 0; row < height; row++) {
        const ulong at = (task.origin + (task.row + row) * columns + task.column) * CLOVE_PARTS;
        for (uint s = 0; s < strips; s++) {
            const ulong lanes = min(width - s * CLOVE_LANES, (uint)CLOVE_LANES), first = at + s * CLOVE_LANES * CLOVE_PARTS;
            for (ulong j = 0; j < lanes; j++) CLOVE_EACH(p, CLOVE_PARTS) {
                if (CLOVE_SPLIT_K) partials[first + j * CLOVE_PARTS + p] = sums[s][row][p].lanes[j];
                else clove_put(result, first + j * CLOVE_PARTS + p, sums[s][row][p].lanes[j]);
            }
        }
    }
}
