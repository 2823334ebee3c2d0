// Each work-item makes one pixel. The source has a margin, so no index needs a test.

kernel void naive(global const float *src, constant float *weights, global float *dst) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        for (int i = 0; i < TAPS; i++)
            sum += weights[j] * weights[i] * src[(y + j) * (width + TAPS - 1) + x + i];
    dst[y * width + x] = sum;
}

kernel void along_rows(global const float *src, constant float *weights, global float *dst) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float sum = 0;
    for (int i = 0; i < TAPS; i++)
        sum += weights[i] * src[y * (width + TAPS - 1) + x + i];
    dst[y * width + x] = sum;
}

kernel void down_columns(global const float *src, constant float *weights, global float *dst) {
    int x = get_global_id(0), y = get_global_id(1), width = get_global_size(0);
    float sum = 0;
    for (int j = 0; j < TAPS; j++)
        sum += weights[j] * src[(y + j) * width + x];
    dst[y * width + x] = sum;
}
