/* Sheaf: Apache Beam's Combine model for arrays, on SIMD lanes, threads and GPUs.
 *
 * These rules hold for every call, unless its own comment says otherwise:
 *   - A call that fails changes nothing, and sheaf_last_error() names the cause.
 *   - Pointers are borrowed for the length of the call. A handle that a call gives you is yours to
 *     free, and freeing a null handle does nothing.
 *   - Functions and contexts may be shared between threads. An accumulator has one writer, or any
 *     number of readers.
 *   - A null context is the default one, and null options are all the defaults.
 *   - The caller's rounding mode, flush-to-zero setting and traps have no effect, and are kept. */
#ifndef SHEAF_SHEAF_H
#define SHEAF_SHEAF_H

#include "sheaf/acc.h"
#include "sheaf/allocator.h"
#include "sheaf/arrays.h"
#include "sheaf/builtin.h"
#include "sheaf/check.h"
#include "sheaf/context.h"
#include "sheaf/counting.h"
#include "sheaf/cuda.h"
#include "sheaf/custom.h"
#include "sheaf/expression.h"
#include "sheaf/fn.h"
#include "sheaf/grid.h"
#include "sheaf/grouped.h"
#include "sheaf/histogram.h"
#include "sheaf/quantiles.h"
#include "sheaf/selection.h"
#include "sheaf/sets.h"
#include "sheaf/solver.h"
#include "sheaf/status.h"
#include "sheaf/table.h"
#include "sheaf/tdigest.h"
#include "sheaf/top.h"
#include "sheaf/transport.h"
#include "sheaf/view.h"
#include "sheaf/windows.h"

#endif
