/* The arithmetic of windows. Time is cut into *panes*, so short that no window's bound falls inside
 * one. Values are combined by pane, and windows are made from panes only when they are asked
 * for. */
#ifndef SHEAF_KEYED_WINDOWING_H
#define SHEAF_KEYED_WINDOWING_H

#include <stdbool.h>

#include "core/status.h"

/* Bounds may lie outside the range of timestamps. */
__extension__ typedef __int128 instant;

typedef enum window_kind { WINDOWS_NONE, WINDOWS_SLIDING, WINDOWS_SESSIONS } window_kind;

/* Fixed windows slide by their size. For sessions the size and period are the gap: all the values
 * of a pane are then less than a gap apart, and so in one session. */
typedef struct windowing {
    int64_t kind, size, period;
    int64_t offset; /* from 0 to below the period */
} windowing;

sheaf_status windowing_check(const windowing *w);

static inline int64_t clamped(instant t)
{
    return t < INT64_MIN ? INT64_MIN : t > INT64_MAX ? INT64_MAX : (int64_t)t;
}

/* The latest start of a window that is no later than t. */
static inline instant last_start(const windowing *w, int64_t t)
{
    int64_t into = t % w->period;
    into += into < 0 ? w->period : 0;
    into -= w->offset;
    return (instant)t - (into < 0 ? into + w->period : into);
}

/* The start of the first window that ends after t. It is after t if t lies between windows. */
instant first_start(const windowing *w, int64_t t);

/* A pane is named by its first timestamp. */
static inline int64_t pane_of(const windowing *w, int64_t t)
{
    const instant start = last_start(w, t);
    const int64_t cut = w->size == w->period ? 0 : w->size % w->period;
    return clamped(t - start < cut ? start : start + cut);
}

/* is_late says whether a value at t might belong to a window that was drained up to `until`.
 * may_be_late says whether any value from t on might. */
bool is_late(const windowing *w, int64_t t, int64_t until);
bool may_be_late(const windowing *w, int64_t t, int64_t until);

#endif
