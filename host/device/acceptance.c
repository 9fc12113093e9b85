/* Checks that a device can run a function and read its views, and says why not. */
#include "device/open_device.h"

sheaf_status device_accepts_view(const device *d, const stream *s, bool is_written)
{
    TRY(check_process(d->driver));
    if (s->api != d->driver->api)
        return refuse_resident(s);
    return d->driver->check_view(d->connection, s, is_written);
}

sheaf_status device_accepts(const device *d, const sheaf_fn *fn, const input *in)
{
    const char *api = d->driver->name;
    TRY(check_process(d->driver));
    if (fn->input == SHEAF_STRING)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "strings have no %s kernel: use a context with the CPU",
                    api);
    EACH_STATEFUL (p, fn) {
        const combiner *c = p->combiner;
        if ((!c->reduction && !c->steps->plan) || c->host_only)
            return FAIL(
                SHEAF_ERR_UNSUPPORTED,
                "%s has no %s kernel: it needs data in host memory, and a context with the CPU",
                c->name, api);
        if (c->input == SHEAF_F64 && !d->traits.info.has_f64)
            return FAIL(SHEAF_ERR_UNSUPPORTED, "%s of f64 needs double precision, which %s lacks",
                        c->name, device_name(d));
    }
    for (size_t which = 0; which < STREAMS; which++)
        if (in->streams[which].buffer)
            TRY(device_accepts_view(d, &in->streams[which], false));
    return SHEAF_OK;
}
