// Calls generate for one object, to count its items or to write them. CLOVE_EACH_LIST applies a macro
// to each list's number and the numbers of its own pointers: to its items, to the counts or starts
// that it uses, and to the counts that it keeps. A pointer that a pass has no use for is null.
// The report gets a flag, a list and an object where the two passes disagree.

#define CLOVE_EACH_LIST(apply) $lists
#define CLOVE_FIELD(n, to, from, keeps) global clove_type##n* items##n;
typedef struct { long next[$count], end[$count]; CLOVE_EACH_LIST(CLOVE_FIELD) } clove_cursors;
typedef $index index_type;

#define CLOVE_APPEND(n, ...) { const long clove_at = clove_lists->next[n]++; \
    if (clove_at < clove_lists->end[n]) clove_lists->items##n[clove_at] = (__VA_ARGS__); }
$appends
#define LIST_ARG_DECL clove_cursors* clove_lists,
#define LIST_ARGS clove_lists,
#define USER_ARG_DECL $params
#define USER_ARGS $args

// A missing or misshapen generate is blamed on the end of the snippet.
${snippet generate} CLOVE_INLINE void clove_generate(LIST_ARG_DECL USER_ARG_DECL index_type i) { generate(LIST_ARGS USER_ARGS i); }

typedef char clove_item;

CLOVE_INLINE clove_item clove_load(CLOVE_PARAMS, CLOVE_PLACE) { return 0; }

#define CLOVE_BEGIN(n, to, from, keeps)                                                    \
    clove_lists.items##n = CLOVE_OWN(clove_type##n, to);                                   \
    clove_lists.next[n] = clove_own##to ? CLOVE_OWN(index_type, from)[clove_column] : 0;   \
    clove_lists.end[n] = clove_own##to ? CLOVE_OWN(index_type, from)[clove_column + 1] : 0;

#define CLOVE_END(n, to, from, keeps)                                                      \
    if (clove_own##keeps) CLOVE_OWN(long, keeps)[clove_column] = clove_lists.next[n];      \
    if (clove_own##to && clove_lists.next[n] != clove_lists.end[n] && atomic_xchg(CLOVE_OWN(int, 0), 1) == 0) { \
        CLOVE_OWN(long, 0)[1] = n;                                                         \
        CLOVE_OWN(long, 0)[2] = clove_column;                                              \
    }

CLOVE_INLINE void clove_store(CLOVE_PARAMS, CLOVE_PLACE, clove_item clove_unused) {
    CLOVE_UNPACK
    clove_cursors clove_lists;
    CLOVE_EACH_LIST(CLOVE_BEGIN)
    const long clove_object = clove_start + (long)clove_column;
    clove_generate(&clove_lists, USER_ARGS clove_object);
    CLOVE_EACH_LIST(CLOVE_END)
}
