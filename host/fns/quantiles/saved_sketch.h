/* A sketch as saved bytes; see docs/saved-state.md. */
#ifndef SHEAF_FNS_QUANTILES_SAVED_SKETCH_H
#define SHEAF_FNS_QUANTILES_SAVED_SKETCH_H

#include "core/bytes.h"
#include "fns/quantiles/sketch.h"

void sketch_encode(const sketch_kind *k, const sketch *s, byte_writer *out);
sheaf_status sketch_decode(const sketch_kind *k, sketch *s, uint64_t count, byte_reader *in);

#endif
