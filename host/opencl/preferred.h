#ifndef SHEAF_OPENCL_PREFERRED_H
#define SHEAF_OPENCL_PREFERRED_H

#include "core/status.h"

/* The first GPU, or else the first device. There must be one. */
sheaf_status device_preferred(size_t *index);

#endif
