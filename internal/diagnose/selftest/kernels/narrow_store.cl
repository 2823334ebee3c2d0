// Neighbouring work-items store the bytes of one word.
kernel void test(global uchar *out)
{
    size_t i = get_global_id(0);
    if (i % 5 != 0) out[i] = i % 251;
}
