#include "core/results.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

sheaf_status results_begin(results *r, const sheaf_output *out)
{
    TRY(require_element(out->type, "an output"));
    REQUIRE_DATA(out, "output");
    r->type = out->type;
    r->count = 0;
    r->many = r->work = (buffer){0};
    return SHEAF_OK;
}

sheaf_status results_expect(results *r, const char *source, sheaf_type natural)
{
    r->source = source;
    if (r->type == natural || (is_number(natural) && is_float(r->type)) ||
        (is_integer(natural) && is_integer(r->type)))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s gives %s, which cannot be asked for as %s", source,
                label_of(natural).text, label_of(r->type).text);
}

INLINE sheaf_status append_bytes(results *r, const void *elements, size_t count, size_t width)
{
    const size_t used = r->count * width;
    const size_t needed = used + count * width;
    if (needed > (r->many.bytes ? r->many.capacity : sizeof r->few)) {
        const bool moving = r->many.bytes == NULL;
        TRY(buffer_reserve(&r->many, needed, moving ? 0 : used));
        if (moving)
            memcpy(r->many.bytes, r->few, used);
    }
    memcpy((char *)results_data(r) + used, elements, count * width);
    r->count += count;
    return SHEAF_OK;
}

sheaf_status put_verbatim(results *r, const void *elements, size_t count)
{
    return append_bytes(r, elements, count, width_of(r->type));
}

static sheaf_status append(results *r, const void *element)
{
    return width_of(r->type) == 8 ? append_bytes(r, element, 1, 8) : put_verbatim(r, element, 1);
}

sheaf_status put_integer(results *r, int64_t value)
{
    switch (r->type) {
    case SHEAF_I64: return append(r, &value);
    case SHEAF_F32: return append(r, &(float){(float)value});
    case SHEAF_F64: return append(r, &(double){(double)value});
    default:
        if (value < INT32_MIN || value > INT32_MAX)
            return FAIL(SHEAF_ERR_OVERFLOW, "%s gives %" PRId64 ", which does not fit in i32",
                        r->source, value);
        return append(r, &(int32_t){(int32_t)value});
    }
}

sheaf_status put_real(results *r, double value)
{
    const double real = isnan(value) ? (double)NAN : value;
    return r->type == SHEAF_F32 ? append(r, &(float){(float)real}) : append(r, &real);
}

sheaf_status put_element(results *r, sheaf_type type, const void *element)
{
    if (!is_number(type))
        return append(r, element);
    union {
        int32_t i32;
        int64_t i64;
        float f32;
        double f64;
    } number;
    memcpy(&number, element, width_of(type));
    switch (type) {
    case SHEAF_I32: return put_integer(r, number.i32);
    case SHEAF_I64: return put_integer(r, number.i64);
    case SHEAF_F32: return put_real(r, (double)number.f32);
    default: return put_real(r, number.f64);
    }
}

sheaf_status put_elements(results *r, sheaf_type type, const void *elements, size_t count)
{
    for (size_t i = 0; i < count; i++)
        TRY(put_element(r, type, (const char *)elements + i * width_of(type)));
    return SHEAF_OK;
}

sheaf_status output_expect(sheaf_output *out, size_t count, const char *what)
{
    out->count = count;
    if (count > out->capacity)
        return FAIL(SHEAF_ERR_CAPACITY, "the output has room for %zu %s, and needs %zu",
                    out->capacity, what, count);
    return SHEAF_OK;
}

sheaf_status results_give(const results *r, sheaf_status status, sheaf_output *out)
{
    if (status == SHEAF_OK)
        status = output_expect(out, r->count, "results");
    if (status == SHEAF_OK && r->count > 0)
        memcpy(out->data, results_data(r), r->count * width_of(r->type));
    return status;
}

void results_release(results *r)
{
    buffer_release(&r->many);
    buffer_release(&r->work);
}

sheaf_status results_end(results *r, sheaf_status status, sheaf_output *out)
{
    status = results_give(r, status, out);
    results_release(r);
    return status;
}
