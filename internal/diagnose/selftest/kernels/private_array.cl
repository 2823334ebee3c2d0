// Private and constant arrays, at indices that the compiler cannot know.
constant short squares[8] = {0, 1, 4, 9, 16, 25, 36, 49};

kernel void test(global int *out, uchar step)
{
    int i = get_global_id(0);
    char cells[16];
    for (int j = 0; j < 16; j++) cells[(j * step + i) & 15] = j - 8;
    out[i] = 100 * cells[i / 16 & 15] + squares[(uchar)(i * step) >> 5];
}
