// A driver with one platform and no devices, for tests of finding and diagnosing drivers.
//
//   -DNAME='"x"'      names the platform
//   -DVERSION='"x"'   gives its version
//   -DPLATFORMS=0     makes it have none
//   -DSTATUS=n        is the answer of clGetDeviceIDs
//   -DFAULT=statement runs when it is asked for platforms
//   -DMARK='"path"'   is a file that it makes as soon as it is loaded
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef NAME
#define NAME "Empty"
#endif
#ifndef VERSION
#define VERSION "OpenCL 1.2 test"
#endif
#ifndef PLATFORMS
#define PLATFORMS 1
#endif
#ifndef STATUS
#define STATUS -1
#endif
#ifndef FAULT
#define FAULT
#endif

#ifdef MARK
__attribute__((constructor)) static void mark(void) { close(open(MARK, O_CREAT | O_WRONLY, 0600)); }
#endif

static int platform_info(void *platform, unsigned what, size_t room, void *answer, size_t *size) {
    const char *text = what == 0x0901 ? VERSION : what == 0x0904 ? "cl_khr_icd" : NAME;
    if (size) *size = strlen(text) + 1;
    if (answer) snprintf(answer, room, "%s", text);
    return 0;
}

static int device_ids(void *platform, unsigned long type, unsigned room, void **devices, unsigned *count) {
    if (count) *count = 0;
    return STATUS;
}

static void *dispatch[256] = {0, platform_info, device_ids};
static void *platform[] = {dispatch};

static int platform_ids(unsigned room, void **platforms, unsigned *count) {
    FAULT;
    if (count) *count = PLATFORMS;
    if (platforms && PLATFORMS) *platforms = platform;
    return PLATFORMS ? 0 : -1001;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return platform_ids;
    return strcmp(name, "clGetPlatformInfo") == 0 ? platform_info : 0;
}
