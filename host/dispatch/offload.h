#ifndef SHEAF_DISPATCH_OFFLOAD_H
#define SHEAF_DISPATCH_OFFLOAD_H

#include "dispatch/cpu.h"

/* Adds on a context that has devices, with whichever of its members can do the work. */
sheaf_status offload_add(sheaf_ctx *ctx, sheaf_acc *acc, const input *in);

#endif
