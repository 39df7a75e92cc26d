/* Goes ahead of a folder's C, so that memcheck stops following what the scheme lets be known. */
#include <valgrind/memcheck.h>

#define DECLASSIFY_BYTES(name, pointer, length) ((void)VALGRIND_MAKE_MEM_DEFINED(pointer, length))
#define DECLASSIFY(name, variable) DECLASSIFY_BYTES(name, &(variable), sizeof(variable))
#define DECLARE_TABLE(name, pointer, length) ((void)0)
