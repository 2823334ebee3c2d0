// What the hooks of all kinds of kernel share. CLOVE_UNPACK gives the arguments the user's names. They
// have others outside the snippets, where they could meet the skeleton's. Each snippet stands in a
// block of its own, whose variables hide arguments with the same names.
#define CLOVE_UNPACK $unpack
#define CLOVE_ARRAY(n) ((global clove_param##n*)(clove_arg##n + clove_arg##n##_offset))
#define CLOVE_OWN(type, n) ((global type*)(clove_own##n + clove_own##n##_offset))
#define CLOVE_PLACE clove_index clove_row, clove_index clove_column
#define CLOVE_DECLARE_I const long i = clove_start + (long)clove_column * CLOVE_STEP;
