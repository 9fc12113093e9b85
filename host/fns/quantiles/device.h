/* The sketch's device side; see kernels/device/sketch.cl. */
#ifndef SHEAF_FNS_QUANTILES_DEVICE_H
#define SHEAF_FNS_QUANTILES_DEVICE_H

#include "core/device_job.h"
#include "fns/quantiles/sketch.h"

device_job sketch_plan(const design *d, sheaf_type type, const device_batch *batch);
void sketch_absorb(const sketch_kind *k, sketch *s, sheaf_type type, const device_batch *batch,
                   const void *partials);

#endif
