/* Puts this thread in the default floating-point mode (round to nearest, subnormals kept, no
 * traps), and later gives the caller back its own mode and exception flags. */
#ifndef SHEAF_SIMD_FLOAT_MODE_H
#define SHEAF_SIMD_FLOAT_MODE_H

#ifdef __x86_64__

/* Only SSE's register matters here, and it is far cheaper to switch than the whole environment. */
#include <xmmintrin.h>

typedef unsigned float_mode;

enum { MXCSR_DEFAULT = 0x1F80, MXCSR_FLAGS = 0x3F };

static inline float_mode float_mode_enter(void)
{
    const float_mode callers = _mm_getcsr();
    if ((callers & ~(unsigned)MXCSR_FLAGS) != MXCSR_DEFAULT)
        _mm_setcsr(MXCSR_DEFAULT);
    return callers;
}

static inline void float_mode_leave(float_mode callers) { _mm_setcsr(callers); }

#else

#include <fenv.h>

typedef fenv_t float_mode;

static inline float_mode float_mode_enter(void)
{
    float_mode callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static inline void float_mode_leave(float_mode callers) { fesetenv(&callers); }

#endif

#endif
