/* Forwards to bindings/c, for projects that name this folder. */
#include "../../bindings/c/include/vksort.h"
