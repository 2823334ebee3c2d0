#ifndef %[1]s_defined
#define %[1]s_defined
typedef struct { %[2]s at[%[3]d]; } %[1]s_t;
static inline void %[1]s(ulong %[4]s, %[1]s_t* result) {
    union { ulong words[%[5]d]; %[1]s_t value; } both = {{%[6]s}};
    *result = both.value;
}
#endif
