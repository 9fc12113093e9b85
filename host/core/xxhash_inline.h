/* xxHash, compiled in, so that the library does not need it at run time. */
#ifndef SHEAF_CORE_XXHASH_INLINE_H
#define SHEAF_CORE_XXHASH_INLINE_H

#ifndef __clang_analyzer__ /* which finds false faults inside it */
#define XXH_INLINE_ALL
#endif
#include <xxhash.h>

#endif
