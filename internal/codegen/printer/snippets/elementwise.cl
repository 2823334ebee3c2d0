// A map whose work is all in its store. PyOpenCL's statements stand in a loop, so some end with continue.
#define PYOPENCL_ELWISE_CONTINUE return

typedef char clove_item;

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) { return 0; }

CLOVE_INLINE void clove_store(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_unused) {
    CLOVE_UNPACK { CLOVE_DECLARE_I ${offer long n clove_length}
    do { ${snippet operation}; } while (0); }}
