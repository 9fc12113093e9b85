/* The machine's devices. */
#include <unistd.h>

#include "core/last_error.h"
#include "core/sized.h"
#include "device/device.h"
#include "sheaf/cuda.h"

sheaf_status check_process(const driver *drv)
{
    static _Atomic pid_t first_users[DEVICE_APIS];
    pid_t user = 0;
    if (atomic_compare_exchange_strong(&first_users[drv->api], &user, getpid()) || user == getpid())
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_DEVICE,
                "%s cannot be used in a child that was forked after its first use", drv->name);
}

sheaf_status device_count(const driver *drv, size_t *count)
{
    REQUIRE(count);
    TRY(check_process(drv));
    return RECOVERING(drv->count(count));
}

sheaf_status device_preferred(const driver *drv, size_t *index)
{
    size_t count = 0;
    traits t = {0};
    TRY(device_count(drv, &count));
    for (*index = 0; *index < count; ++*index) {
        TRY(drv->describe(*index, &t));
        if (t.info.is_gpu)
            return SHEAF_OK;
    }
    *index = 0;
    return SHEAF_OK;
}

static sheaf_status describe(const driver *drv, size_t index, sheaf_device_info *info)
{
    REQUIRE(info);
    traits t;
    TRY(check_process(drv));
    TRY(drv->describe(index, &t));
    return sized_write(info, &t.info, sizeof t.info, "sheaf_device_info");
}

sheaf_status sheaf_device_count(size_t *count) { return device_count(&opencl_driver, count); }
sheaf_status sheaf_cuda_device_count(size_t *count) { return device_count(&cuda_driver, count); }

sheaf_status sheaf_device_describe(size_t index, sheaf_device_info *info)
{
    return describe(&opencl_driver, index, info);
}

sheaf_status sheaf_cuda_device_describe(size_t index, sheaf_device_info *info)
{
    return describe(&cuda_driver, index, info);
}
