/* Takes the place of this folder's other files in a build without OpenCL. */
#include "opencl/device.h"

static sheaf_status absent(void)
{
    return FAIL(SHEAF_ERR_DEVICE,
                "there is no OpenCL device: Sheaf was built with SHEAF_OPENCL=OFF");
}

sheaf_status sheaf_device_count(size_t *count)
{
    REQUIRE(count);
    *count = 0;
    return SHEAF_OK;
}

// NOLINTBEGIN(readability-non-const-parameter): the signatures are those of the real ones
sheaf_status sheaf_device_describe(size_t index, sheaf_device_info *info) { return absent(); }
sheaf_status device_preferred(size_t *index) { return absent(); }
sheaf_status device_open(size_t index, arguments *tuning, device **opened) { return absent(); }
sheaf_status device_group_by_key(device *d, const input *in, buffer *found, size_t *count)
{
    return absent();
}
// NOLINTEND(readability-non-const-parameter)

/* No device ever opens, so nothing reaches these. */
void device_close(device *d) {}
const char *device_name(const device *d) { return ""; }
uint64_t device_joins_at(const device *d) { return 0; }
bool device_is_cpu(const device *d) { return false; }
sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in)
{
    return absent();
}
size_t device_longest_batch(const device *d, const sheaf_fn *fn, const input *in) { return 0; }
sheaf_status device_begin(device *d) { return absent(); }
void device_end(device *d, sheaf_member_report *report) {}
sheaf_status device_collect(device *d, size_t lane_number, state *into) { return absent(); }

sheaf_status device_launch(device *d, size_t lane_number, const sheaf_fn *fn, const input *in,
                           uint64_t begin, size_t count)
{
    return absent();
}

sheaf_status device_place(device *d, const input *in, uint64_t begin, size_t count)
{
    return absent();
}

sheaf_status device_combine_ranges(device *d, const sheaf_fn *fn, const device_range *ranges,
                                   size_t count)
{
    return absent();
}

sheaf_status device_absorb_range(device *d, size_t number, device_range r, state *into)
{
    return absent();
}
