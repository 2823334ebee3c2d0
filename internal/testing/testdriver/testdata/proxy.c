// A driver that is PoCL in disguise. The comment of package testdriver lists its variables.
//
// Every object of a driver starts with the address of one dispatch table, through which the
// loader calls. So this library wraps no object: it hands out PoCL's, and replaces entries of
// PoCL's table.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Slots of the dispatch table.
enum {
    GetPlatformInfo = 1, GetDeviceInfo = 3, CreateProgramWithSource = 26, BuildProgram = 30, CompileProgram = 98,
    Slots = 150,
};
enum { InvalidValue = -30 };

static void *real[Slots];
// REAL is PoCL's own entry point of that name, with the type of the one that replaces it.
#define REAL(name) ((__typeof__(&my##name))real[name])

static const char *setting(const char *name) {
    char full[64];
    snprintf(full, sizeof full, "TESTDRIVER_%s", name);
    const char *value = getenv(full);
    return value && *value ? value : NULL;
}

static int answer(const void *data, size_t n, size_t room, void *out, size_t *size) {
    if (out && room < n) return InvalidValue;
    if (out) memcpy(out, data, n);
    if (size) *size = n;
    return 0;
}

static int answer_text(const char *text, size_t room, void *out, size_t *size) {
    return answer(text, strlen(text) + 1, room, out, size);
}

// Returns a new string in which each old of text is new.
static char *replace(const char *text, const char *old, const char *new) {
    char *result;
    size_t size;
    FILE *f = open_memstream(&result, &size);
    for (const char *at; (at = strstr(text, old)); text = at + strlen(old)) {
        fwrite(text, 1, at - text, f);
        fputs(new, f);
    }
    fputs(text, f);
    fclose(f);
    return result;
}

// ---- What the platform and the device say of themselves ----

static int myGetPlatformInfo(void *platform, unsigned what, size_t room, void *out, size_t *size) {
    const char *text = what == 0x0902 ? setting("PLATFORM") : what == 0x0903 ? setting("VENDOR") : NULL;
    return text ? answer_text(text, room, out, size) : REAL(GetPlatformInfo)(platform, what, room, out, size);
}

static int myGetDeviceInfo(void *device, unsigned what, size_t room, void *out, size_t *size) {
    const char *text = what == 0x102B ? setting("DEVICE") : what == 0x102C ? setting("VENDOR") : what == 0x102D ? setting("VERSION") : NULL;
    if (text) return answer_text(text, room, out, size);
    if (!setting("NO_FLOAT64")) return REAL(GetDeviceInfo)(device, what, room, out, size);

    static const uint64_t zero;
    if (what == 0x1032) return answer(&zero, 8, room, out, size);                   // DOUBLE_FP_CONFIG
    if (what == 0x100B || what == 0x103B) return answer(&zero, 4, room, out, size); // the vector widths
    if (what != 0x1030 && what != 0x1060 && what != 0x106F) return REAL(GetDeviceInfo)(device, what, room, out, size);
    char list[16384];
    size_t n, kept = 0;
    int status = REAL(GetDeviceInfo)(device, what, sizeof list, list, &n);
    if (status) return status;
    if (what == 0x1030) { // EXTENSIONS
        char *rest = replace(list, "cl_khr_fp64", "");
        status = answer_text(rest, room, out, size);
        free(rest);
        return status;
    }
    enum { Entry = 4 + 64 }; // a cl_name_version
    for (size_t at = 0; at < n; at += Entry)
        if (!strstr(list + at + 4, "fp64")) memmove(list + kept, list + at, Entry), kept += Entry;
    return answer(list, kept, room, out, size);
}

// ---- The compiler ----

// PoCL's headers need double, so it is taken away after them.
static void forbid_double(FILE *f) {
    static const char *const stems[] = {"", "as_", "convert_"}, *const lanes[] = {"", "2", "3", "4", "8", "16"};
    static const char *const roundings[] = {"", "_rte", "_rtz", "_rtp", "_rtn"};
    fputs("#undef cl_khr_fp64\n#undef __opencl_c_fp64\n", f);
    for (int s = 0; s < 3; s++)
        for (int l = 0; l < 6; l++)
            for (int r = 0; r < (s == 2 ? 5 : 1); r++)
                fprintf(f, "#undef %1$sdouble%2$s%3$s\n#define %1$sdouble%2$s%3$s "
                           "_Pragma(\"GCC error \\\"use of type 'double' requires cl_khr_fp64 support\\\"\") float%2$s\n",
                        stems[s], lanes[l], roundings[r]);
    fputs("#line 1\n", f);
}

static void *myCreateProgramWithSource(void *context, unsigned count, const char **parts, const size_t *lengths, int *status) {
    char *source;
    size_t size;
    FILE *f = open_memstream(&source, &size);
    if (setting("NO_FLOAT64")) forbid_double(f);
    for (unsigned i = 0; i < count; i++) fwrite(parts[i], 1, lengths && lengths[i] ? lengths[i] : strlen(parts[i]), f);
    fclose(f);
    if (setting("REPLACE")) {
        char *wrong = replace(source, setting("REPLACE"), setting("WITH") ?: "");
        free(source);
        source = wrong;
    }
    void *program = REAL(CreateProgramWithSource)(context, 1, (const char **)&source, NULL, status);
    free(source);
    return program;
}

// Without float64, a literal such as 0.1 is a float.
static char *with_own_options(const char *options) {
    char *all;
    if (asprintf(&all, "%s%s", options ?: "", setting("NO_FLOAT64") ? " -cl-single-precision-constant" : "") < 0) abort();
    return all;
}

static int myBuildProgram(void *program, unsigned n, void *devices, const char *options, void *notify, void *data) {
    char *all = with_own_options(options);
    int status = REAL(BuildProgram)(program, n, devices, all, notify, data);
    free(all);
    return status;
}

static int myCompileProgram(void *program, unsigned n, void *devices, const char *options, unsigned headers, void *programs,
                            void *names, void *notify, void *data) {
    char *all = with_own_options(options);
    int status = REAL(CompileProgram)(program, n, devices, all, headers, programs, names, notify, data);
    free(all);
    return status;
}

// ---- Loading ----

static void *platform;

static void start(void) {
    void *library = dlopen(REAL_DRIVER, RTLD_NOW | RTLD_LOCAL);
    void *(*lookup)(const char *) = library ? dlsym(library, "clGetExtensionFunctionAddress") : NULL;
    int (*list)(unsigned, void **, unsigned *) = lookup ? lookup("clIcdGetPlatformIDsKHR") : NULL;
    if (!list || list(1, &platform, NULL)) return;

    void **table = *(void ***)platform;
    memcpy(real, table, sizeof real);
    uintptr_t page = (uintptr_t)table & -(uintptr_t)getpagesize();
    if (mprotect((void *)page, (uintptr_t)(table + Slots) - page, PROT_READ | PROT_WRITE)) abort();
#define REPLACE(name) table[name] = my##name
    REPLACE(GetPlatformInfo);
    REPLACE(GetDeviceInfo);
    REPLACE(CreateProgramWithSource);
    REPLACE(BuildProgram);
    REPLACE(CompileProgram);
}

static int platform_ids(unsigned room, void **platforms, unsigned *count) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (count) *count = platform != NULL;
    if (platforms && room) *platforms = platform;
    return platform ? 0 : -1001;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? myGetPlatformInfo : NULL;
}
