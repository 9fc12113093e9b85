#include "keyed/windowing.h"

#include <inttypes.h>

enum { MOST_OVERLAPS = 1 << 20 };

sheaf_status windowing_check(const windowing *w)
{
    if (w->kind == WINDOWS_SESSIONS && (w->size <= 0 || w->period != w->size))
        return FAIL(SHEAF_ERR_ARGUMENT, "the gap of sessions must be positive, not %" PRId64,
                    w->size);
    if (w->size <= 0 || w->period <= 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "the %s of windows must be positive, not %" PRId64,
                    w->size <= 0 ? "size" : "period", w->size <= 0 ? w->size : w->period);
    if (w->size / w->period > MOST_OVERLAPS)
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "a size of %" PRId64 " and a period of %" PRId64
                    " put each value in over 2^20 windows",
                    w->size, w->period);
    return SHEAF_OK;
}

instant first_start(const windowing *w, int64_t t)
{
    const instant last = last_start(w, t);
    const int64_t into = (int64_t)(t - last);
    return into >= w->size ? last + w->period
                           : last - (instant)((w->size - into - 1) / w->period) * w->period;
}

bool may_be_late(const windowing *w, int64_t t, int64_t until)
{
    return w->kind == WINDOWS_SESSIONS ? t < until : clamped(first_start(w, t) + w->size) <= until;
}

bool is_late(const windowing *w, int64_t t, int64_t until)
{
    return may_be_late(w, t, until) && (w->kind == WINDOWS_SESSIONS || first_start(w, t) <= t);
}
