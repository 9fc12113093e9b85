/* Combines along axes in a device's narrow cells, as many at a time as its working memory holds. */
#ifndef SHEAF_GRID_DEVICE_AXES_H
#define SHEAF_GRID_DEVICE_AXES_H

#include "grid/cell_output.h"
#include "grid/grid.h"

/* The layout must have been through check_axes, but not layout_of_axes. The results go to the rows
 * of `output`, or else to the view `to` on the device `writer`. It needs the default floating-point
 * mode. */
typedef struct device_axes {
    sheaf_ctx *ctx;
    const cell_layout *layout;
    uint32_t kept;
    cell_output *output;
    const stream *to;
    device *writer;
} device_axes;

sheaf_status combine_axes_on_device(const device_axes *a);

#endif
