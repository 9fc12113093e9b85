#include "core/results.h"

#include <inttypes.h>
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

sheaf_status results_append(results *r, size_t count, char **room)
{
    const size_t used = r->count * width_of(r->type);
    const size_t needed = used + count * width_of(r->type);
    if (needed > (r->many.bytes ? r->many.capacity : sizeof r->few)) {
        const bool moving = r->many.bytes == NULL;
        TRY(buffer_reserve(&r->many, needed, moving ? 0 : used));
        if (moving)
            memcpy(r->many.bytes, r->few, used);
    }
    *room = (char *)results_data(r) + used;
    r->count += count;
    return SHEAF_OK;
}

sheaf_status put_verbatim(results *r, const void *elements, size_t count)
{
    char *room = NULL;
    TRY(results_append(r, count, &room));
    memcpy(room, elements, count * width_of(r->type));
    return SHEAF_OK;
}

static sheaf_status put_bits(results *r, uint64_t bits)
{
    char *room = NULL;
    TRY(results_append(r, 1, &room));
    store_bits(room, width_of(r->type), bits);
    return SHEAF_OK;
}

sheaf_status put_integer(results *r, int128 value)
{
    const bool is_negative = value < 0;
    if (r->type == SHEAF_F32) /* through a double it would be rounded twice */
        return put_real(r, (double)(is_negative ? (float)(int64_t)value : (float)(uint64_t)value));
    if (is_float(r->type))
        return put_real(r, is_negative ? (double)(int64_t)value : (double)(uint64_t)value);
    if (value < least_integer(r->type) || value > greatest_integer(r->type))
        return FAIL(SHEAF_ERR_OVERFLOW, "%s gives %s%" PRIu64 ", which does not fit in %s",
                    r->source, is_negative ? "-" : "", (uint64_t)(is_negative ? -value : value),
                    sheaf_type_name(r->type));
    return put_bits(r, (uint64_t)value);
}

sheaf_status put_real(results *r, double value)
{
    return put_bits(r, bits_of_real(r->type, value));
}

sheaf_status put_element(results *r, sheaf_type type, const void *element)
{
    if (!is_number(type))
        return put_verbatim(r, element, 1);
    return is_float(type) ? put_real(r, real_value(type, element))
                          : put_integer(r, integer_value(type, element));
}

/* Integers are little-endian, so the first bytes of a widened integer are the narrow one. */
sheaf_status put_widened(results *r, sheaf_type type, const void *element)
{
    if (type == SHEAF_U64)
        return put_integer(r, integer_value(SHEAF_I64, element) - INT64_MIN);
    return put_element(r, is_float(type) ? widened(type) : type, element);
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
