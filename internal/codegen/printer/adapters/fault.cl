// An evaluation's record of its first failure: an int that is 0, or 1 more than the
// number of the message, and at bytes 8 and 16 two longs that fill the message in.
typedef struct {
    volatile global int* record;
    int base;
} clove_fault;

static inline void clove_fail(clove_fault fault, int site, long a, long b) {
    if (atomic_cmpxchg(fault.record, 0, fault.base + site + 1) == 0) {
        ((volatile global long*)fault.record)[1] = a;
        ((volatile global long*)fault.record)[2] = b;
    }
}
