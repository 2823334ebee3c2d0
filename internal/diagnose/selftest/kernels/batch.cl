// Runs one of several operations on the vector at this work-item's index.
kernel void batch(int operation, global const uchar *as, global const uchar *bs, global const uchar *cs, global uchar *out)
{
    size_t i = get_global_id(0);
    switch (operation) {
$CASES    }
}
