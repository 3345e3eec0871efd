/* The header is plain C. It, the library and pkg-config all report one version. */
#include <stdio.h>
#include <string.h>
#include <vksort.h>

#if VKSORT_VERSION < 1000 || VKSORT_VERSION / 1000 % 1000 != VKSORT_VERSION_MINOR
#error "the preprocessor must be able to compare VKSORT_VERSION"
#endif

int main(int argc, char **argv) {
    char header[32];
    sprintf(header, "%d.%d.%d", VKSORT_VERSION_MAJOR, VKSORT_VERSION_MINOR, VKSORT_VERSION_PATCH);
    return argc != 2 || strcmp(argv[1], vksort_version()) != 0 || strcmp(argv[1], header) != 0;
}
