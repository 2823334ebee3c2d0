// Runs random programs. A failure leaves its site, plus 1, in place of zero.
typedef __global long* clove_fault;
static inline void clove_fail(clove_fault fault, int site, long a, long b) { *fault = site + 1; }

DEFINITIONS

__kernel void run(__global const ulong* inputs, __global ulong* results, __global long* sites) {
    size_t i = get_global_id(0), at = get_global_id(1) * get_global_size(0) + i;
    ulong a = inputs[2 * i], b = inputs[2 * i + 1], result = 0;
    clove_fault fault = sites + at;
    *fault = 0;
    switch (get_global_id(1)) {
    CASES
    }
    results[at] = result;
}
