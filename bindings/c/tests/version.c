/* The header is plain C, and pkg-config finds the library of the version that it reports. */
#include <string.h>
#include <vksort.h>

int main(int argc, char **argv) { return argc != 2 || strcmp(argv[1], vksort_version()) != 0; }
