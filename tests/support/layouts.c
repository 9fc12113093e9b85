#include "layouts.h"

#include "oracle.h"
#include "samples.h"

int64_t offset_of(const layout *l, const int64_t *strides, size_t position)
{
    int64_t offset = 0;
    for (size_t axis = l->rank; axis-- > 0; position /= l->shape[axis])
        offset += (int64_t)(position % l->shape[axis]) * strides[axis];
    return offset;
}

/* Axes may be permuted, padded, reversed or broadcast, and elements misaligned. */
static void choose_strides(const layout *l, strided *s, bool tidy)
{
    const size_t width = sheaf_type_size(s->type);
    const size_t turn = tidy || l->rank == 0 ? 0 : random_below(l->rank);
    s->first = !tidy && random_below(4) == 0 ? 1 : width * random_below(3);
    size_t step = width + (tidy || random_below(2) ? 0 : random_below(2) ? width : 1);
    for (size_t i = l->rank; i-- > 0;) {
        const size_t axis = (i + turn) % l->rank;
        const size_t kind = tidy ? 2 : random_below(6);
        s->strides[axis] = kind == 0 ? 0 : kind == 1 ? -(ptrdiff_t)step : (ptrdiff_t)step;
        s->first += kind == 1 ? step * (l->shape[axis] - 1) : 0;
        step *= l->shape[axis] + (random_below(3) == 0);
    }
    s->size = step + 3 * width;
}

/* Elements that share their memory end up equal. */
static void write_out(const layout *l, const strided *s)
{
    const size_t width = sheaf_type_size(s->type);
    for (size_t i = 0; i < l->count; i++)
        memcpy(s->memory + s->first + offset_of(l, s->strides, i), (char *)s->dense + i * width,
               width);
    for (size_t i = 0; i < l->count; i++)
        memcpy((char *)s->dense + i * width, s->memory + s->first + offset_of(l, s->strides, i),
               width);
}

void redraw(const layout *l, const strided *s)
{
    fill(s->type, random_below(DISTRIBUTIONS), s->dense, l->count);
    write_out(l, s);
}

static strided random_strided(const layout *l, sheaf_type type, bool is_mask, bool tidy)
{
    strided s = {type, .dense = scratch(l->count * sheaf_type_size(type))};
    choose_strides(l, &s, tidy);
    s.memory = memset(scratch(s.size), 0xFF, s.size);
    if (!is_mask)
        fill(type, random_below(2) ? ORDINARY : FEW_VALUES, s.dense, l->count);
    for (size_t i = 0; i < l->count; i++)
        if (is_mask)
            set_element(type, s.dense, i, random_below(3));
        else if (is_float(type) && l->options.skip_nan && random_below(5) == 0)
            set_element(type, s.dense, i, NAN);
    write_out(l, &s);
    return s;
}

static void choose_what_is_missing(layout *l, sheaf_type type)
{
    static const number fills[] = {0.0, -0.0, 1, -2, NAN};
    sheaf_add_options *o = &l->options;
    l->masked = random_below(2);
    o->skip_nan = random_below(2);
    o->invert_mask = random_below(3) == 0;
    if (random_below(4) == 0) {
        o->fill = scratch(sheaf_type_size(type));
        set_element(type, (void *)o->fill, 0, fills[random_below(COUNT(fills) - !is_float(type))]);
    }
    if (random_below(4) == 0) {
        o->first_valid_bit = random_below(2) * random_below(100);
        o->valid_bits = samples(SHEAF_U8, ANY_FINITE, (o->first_valid_bit + l->count + 7) / 8);
    }
}

layout *random_layout(sheaf_type type, size_t most_elements)
{
    layout *l = scratch(sizeof *l);
    const bool tidy = random_below(3) == 0;
    l->rank = random_below(2) ? 1 + random_below(2) : random_below(SHEAF_MAX_RANK + 1);
    l->count = 1;
    for (size_t axis = 0; axis < l->rank; axis++) {
        l->shape[axis] = 1 + random_below((size_t)pow((double)most_elements / (double)l->count,
                                                      1.0 / (double)(l->rank - axis)));
        l->count *= l->shape[axis];
        l->index_strides[axis] = (int64_t)random_below(1 << 20) - (1 << 18);
    }
    l->options =
        (sheaf_add_options){.size = sizeof l->options,
                            .index_origin = (int64_t)random_bits() / 4,
                            .index_strides = random_below(3) == 0 ? l->index_strides : NULL};
    choose_what_is_missing(l, type);
    l->values = random_strided(l, type, false, tidy);
    l->second = random_strided(l, nth_type(random_bits()), false, tidy);
    l->mask = random_strided(l, random_below(2) ? SHEAF_U8 : SHEAF_I32, true, tidy);
    return l;
}

static strided dense_array(const layout *l, sheaf_type type, const void *data)
{
    strided s = {type, (char *)data, l->count * sheaf_type_size(type), .dense = (void *)data};
    for (size_t axis = l->rank, step = sheaf_type_size(type); axis-- > 0; step *= l->shape[axis])
        s.strides[axis] = (ptrdiff_t)step;
    return s;
}

layout *plain_layout(sheaf_view values)
{
    layout *l = scratch(sizeof *l);
    *l = (layout){values.rank, 1, .options = {sizeof l->options}};
    for (size_t axis = 0; axis < l->rank; axis++)
        l->count *= l->shape[axis] = values.shape[axis];
    l->values = dense_array(l, values.type, values.data);
    l->second = dense_array(l, SHEAF_F64, samples(SHEAF_F64, ORDINARY, l->count));
    l->mask = dense_array(l, SHEAF_U8, samples(SHEAF_U8, FEW_VALUES, l->count));
    return l;
}

sheaf_view host_view(const layout *l, const strided *s)
{
    return sheaf_strided(s->type, s->memory + s->first, l->rank, l->shape, s->strides);
}

sheaf_add_options *all_options(const layout *l)
{
    sheaf_add_options *options = memcpy(scratch(sizeof *options), &l->options, sizeof *options);
    sheaf_view *views = scratch(2 * sizeof *views);
    views[0] = host_view(l, &l->mask);
    views[1] = host_view(l, &l->second);
    options->mask = l->masked ? &views[0] : NULL;
    options->second = &views[1];
    return options;
}

bool keeps_value(const layout *l, size_t position)
{
    const sheaf_add_options *o = &l->options;
    const number value = element(l->values.type, l->values.dense, position);
    const number fill = o->fill ? element(l->values.type, o->fill, 0) : 0;
    const size_t bit = o->first_valid_bit + position;
    return !(o->skip_nan && isnan(value)) &&
           !(o->fill && (value == fill || (isnan(value) && isnan(fill)))) &&
           !(o->valid_bits && !(o->valid_bits[bit / 8] >> bit % 8 & 1)) &&
           !(l->masked && (element(l->mask.type, l->mask.dense, position) != 0) == o->invert_mask);
}

bool keeps_pair(const layout *l, size_t position)
{
    return keeps_value(l, position) &&
           !(l->options.skip_nan && isnan(element(l->second.type, l->second.dense, position)));
}

kept_elements elements_kept(const layout *l)
{
    void *x = scratch(l->count * 8);
    void *y = scratch(l->count * 8);
    int64_t *indices = scratch(l->count * sizeof *indices);
    size_t kept = 0;
    for (size_t i = 0; i < l->count; i++) {
        const number value = element(l->values.type, l->values.dense, i);
        const number weight = element(l->second.type, l->second.dense, i);
        if (!keeps_pair(l, i))
            continue;
        indices[kept] = l->options.index_origin +
                        (l->options.index_strides ? offset_of(l, l->index_strides, i) : (int64_t)i);
        set_element(l->values.type, x, kept, value);
        set_element(l->second.type, y, kept++, weight);
    }
    return (kept_elements){sheaf_array(l->values.type, x, kept),
                           sheaf_array(l->second.type, y, kept), indices};
}

int64_t lowest_index_of(const char *extreme, kept_elements k)
{
    const number best = k.values.shape[0] > 0 ? oracle_fold(extreme, k.values) : 0;
    int64_t lowest = INT64_MAX;
    for (size_t i = 0; i < k.values.shape[0]; i++)
        if (compare_numbers(element(k.values.type, k.values.data, i), best) == 0 &&
            k.indices[i] < lowest)
            lowest = k.indices[i];
    return lowest;
}

void check_layout(sheaf_ctx *on, const layout *l, sheaf_view values, sheaf_view second,
                  sheaf_view mask)
{
    const sheaf_type type = l->values.type;
    const kept_elements k = elements_kept(l);
    const size_t kept = k.values.shape[0];
    const int64_t greatest_index = lowest_index_of("max", k);
    sheaf_add_options options = l->options;
    options.second = &second;
    options.mask = l->masked ? &mask : NULL;
    sheaf_acc *acc = empty_acc(parsed("count,weighted_sum,argmax,quantiles(7)", type));
    trying("%s of rank %zu, %zu elements, %zu kept", sheaf_type_name(type), l->rank, l->count,
           kept);
    OK(sheaf_acc_add_with(on, acc, values, &options));
    SAME(result(acc, 0), kept);
    SAME(result(acc, 1), oracle_moment("weighted_sum", k.values, k.second, 0, SHEAF_F64));
    assert_results(acc, 2, sheaf_array(SHEAF_I64, &greatest_index, kept > 0));
    check_quantiles(acc, 3, sorted_numbers(k.values), 0.01);
}
