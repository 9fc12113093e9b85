/* An image is a copy of a state whose parts hold no pointer. */
#include "core/acc.h"
#include "sheaf/transport.h"
#include "simd/float_mode.h"

_Static_assert((int)SHEAF_IMAGE_ALIGNMENT == STATE_ALIGNMENT, "parts are merged where they lie");

typedef struct image {
    uint64_t count;
    _Alignas(STATE_ALIGNMENT) char parts[];
} image;

size_t sheaf_image_size(const sheaf_fn *fn)
{
    return fn && !fn->lacks_image ? sizeof(image) + fn->state_size : 0;
}

static sheaf_status check(const sheaf_fn *fn, const void *image)
{
    if (fn->lacks_image)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s has no state of fixed size", fn->description);
    if (!image || (uintptr_t)image % STATE_ALIGNMENT != 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "an image is null, or is not aligned to %d bytes",
                    STATE_ALIGNMENT);
    return SHEAF_OK;
}

sheaf_status sheaf_image_of(const sheaf_acc *acc, void *image)
{
    struct image *to = image;
    REQUIRE(acc);
    TRY(check(acc->fn, to));
    memset(to, 0, sizeof *to);
    to->count = acc->state->count;
    memcpy(to->parts, acc->state->parts, acc->fn->state_size);
    return SHEAF_OK;
}

sheaf_status sheaf_image_restore(sheaf_acc *acc, const void *image)
{
    const struct image *from = image;
    REQUIRE(acc);
    TRY(check(acc->fn, from));
    acc->state->count = from->count;
    memcpy(acc->state->parts, from->parts, acc->fn->state_size);
    return SHEAF_OK;
}

sheaf_status sheaf_image_merge(const sheaf_fn *fn, void *image, const void *other)
{
    struct image *into = image;
    const struct image *from = other;
    REQUIRE(fn);
    TRY(check(fn, into));
    TRY(check(fn, from));
    if (into == from)
        return FAIL(SHEAF_ERR_ARGUMENT, "cannot merge an image into itself");
    TRY(check_total(into->count, from->count));
    const float_mode callers = float_mode_enter();
    EACH_STATEFUL (p, fn)
        if (from->count > 0)
            (void)p->combiner->steps->merge(p->combiner, into->parts + p->state_offset,
                                            from->parts + p->state_offset);
    float_mode_leave(callers);
    into->count += from->count;
    return SHEAF_OK;
}
