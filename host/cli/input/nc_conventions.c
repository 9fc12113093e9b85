/* Missing and packed values, by the CF conventions. Where those leave room, this does what the
 * netCDF4 package for Python does, down to the type in which each step is rounded. */
#include <math.h>

#include "nc.h"

typedef struct attribute {
    bool is_present;
    size_t count; /* 0 unless it is numbers */
    dtype dtype;
    number values[MOST_MISSING_VALUES];
} attribute;

typedef struct cf_reader {
    nc_variable variable;
    const char *name;
    bool quiet;
    dtype stored;
    cf_rules rules;
} cf_reader;

static attribute read_attribute(const cf_reader *r, const char *name)
{
    const nc_variable v = r->variable;
    attribute a = {0};
    nc_type type = NC_NAT;
    size_t count = 0;
    uint64_t bytes[MOST_MISSING_VALUES];
    a.is_present = nc_inq_att(v.group, v.id, name, &type, &count) == NC_NOERR;
    if (!a.is_present || (a.dtype = dtype_of_netcdf(v.group, type)).size == 0)
        return a;
    if (count > MOST_MISSING_VALUES)
        die(EXIT_BAD_INPUT, "%s: its %s has %zu values, and the limit is %d", r->name, name, count,
            MOST_MISSING_VALUES);
    must_netcdf(nc_get_att(v.group, v.id, name, bytes), r->name);
    for (; a.count < count; a.count++)
        a.values[a.count] = number_load(a.dtype, (char *)bytes + a.count * a.dtype.size);
    return a;
}

/* An attribute about missing values counts only if the variable's own type holds it exactly. */
static attribute read_limits(const cf_reader *r, const char *name)
{
    attribute a = read_attribute(r, name);
    bool fits = a.count > 0;
    for (size_t i = 0; i < a.count; i++) {
        uint64_t element = 0;
        fits &= number_store(a.values[i], type_of(r->stored), EXACTLY, &element);
        a.values[i] = number_load(r->rules.packed, &element);
    }
    if (a.is_present && !fits && !r->quiet)
        note("%s: its %s is ignored, since that is not exactly a value of %s; --fill can drop one",
             r->name, name, sheaf_type_name(type_of(r->stored)));
    a.count = fits ? a.count : 0;
    return a;
}

static void add_test(cf_rules *rules, comparison is_missing, number limit)
{
    const number first = rules->tests[0].limit;
    const bool is_repeated = is_missing == IF_EQUAL && rules->test_count > 0 && limit == first;
    if (is_repeated || (isnan(limit) && is_missing != IF_EQUAL))
        return;
    rules->tests[rules->test_count].is_missing = is_missing;
    rules->tests[rules->test_count++].limit = limit;
}

static number default_fill(dtype d)
{
    static const number integers[2][4] = {
        {NC_FILL_BYTE, NC_FILL_SHORT, NC_FILL_INT, NC_FILL_INT64},
        {NC_FILL_UBYTE, NC_FILL_USHORT, NC_FILL_UINT, NC_FILL_UINT64}};
    if (d.kind == 'f')
        return d.size == 4 ? NC_FILL_FLOAT : NC_FILL_DOUBLE;
    return integers[d.kind == 'u'][__builtin_ctzl(d.size)];
}

/* Bytes have no default fill, since each of their few values is likely to be data. */
static void read_fill(cf_reader *r)
{
    const attribute fill = read_limits(r, "_FillValue");
    uint64_t element = 0;
    number_store(default_fill(r->stored), type_of(r->stored), EXACTLY, &element);
    if (fill.count > 0)
        add_test(&r->rules, IF_EQUAL, fill.values[0]);
    else if (r->stored.size > 1)
        add_test(&r->rules, IF_EQUAL, number_load(r->rules.packed, &element));
}

static void read_valid_range(cf_reader *r)
{
    const attribute range = read_limits(r, "valid_range");
    const attribute low = range.count == 2 ? range : read_limits(r, "valid_min");
    const attribute high = range.count == 2 ? range : read_limits(r, "valid_max");
    if (low.count > 0)
        add_test(&r->rules, IF_BELOW, low.values[0]);
    if (high.count > 0)
        add_test(&r->rules, IF_ABOVE, high.values[high.count - 1]);
}

static attribute read_factor(const cf_reader *r, const char *name)
{
    const attribute a = read_attribute(r, name);
    if (a.is_present && a.count != 1)
        die(EXIT_BAD_INPUT, "%s: its %s is not one number", r->name, name);
    return a;
}

/* As NumPy promotes, except that integers become f64, so that they cannot wrap. */
static dtype promoted(dtype a, dtype b)
{
    const bool fits_f32 = a.size <= (a.kind == 'f' ? 4 : 2) && b.size <= (b.kind == 'f' ? 4 : 2);
    return dtype_of(fits_f32 && (a.kind == 'f' || b.kind == 'f') ? SHEAF_F32 : SHEAF_F64);
}

static void read_packing(cf_reader *r)
{
    const attribute scale = read_factor(r, "scale_factor");
    const attribute offset = read_factor(r, "add_offset");
    cf_rules *rules = &r->rules;
    rules->scale = scale.is_present ? (double)scale.values[0] : 1;
    rules->offset = offset.is_present ? (double)offset.values[0] : 0;
    rules->unpacked = rules->packed;
    if (rules->scale == 1 && rules->offset == 0) {
        rules->scales = scale.is_present && offset.is_present && scale.dtype.kind == 'f';
        rules->unpacked = rules->scales ? scale.dtype : rules->packed;
        return;
    }
    rules->scales = scale.is_present;
    rules->shifts = offset.is_present;
    if (rules->scales)
        rules->unpacked = promoted(rules->unpacked, scale.dtype);
    rules->scales_in_f32 = rules->scales && rules->unpacked.size == 4;
    if (rules->shifts)
        rules->unpacked = promoted(rules->unpacked, offset.dtype);
}

cf_rules read_cf_rules(nc_variable v, const char *name, bool quiet)
{
    cf_reader r = {v, name, quiet};
    nc_type type = NC_NAT;
    must_netcdf(nc_inq_vartype(v.group, v.id, &type), name);
    r.stored = r.rules.packed = dtype_of_netcdf(v.group, type);
    if (r.stored.size == 0)
        die(EXIT_BAD_INPUT, "%s: it holds text or records, and not numbers", name);
    char *is_unsigned = text_attribute(v, "_Unsigned");
    if (r.stored.kind == 'i' &&
        (strcmp(is_unsigned, "true") == 0 || strcmp(is_unsigned, "True") == 0))
        r.rules.packed.kind = 'u';
    free(is_unsigned);

    read_fill(&r);
    const attribute missing = read_limits(&r, "missing_value");
    for (size_t i = 0; i < missing.count; i++)
        add_test(&r.rules, IF_EQUAL, missing.values[i]);
    read_valid_range(&r);
    read_packing(&r);
    return r.rules;
}

/* Adding -0 changes no value, not even a zero's sign. */
static void unpack(const cf_rules *rules, void *elements, size_t count)
{
    const double offset = rules->shifts ? rules->offset : -0.0;
    const double scale = rules->scale;
    float *floats = elements;
    double *doubles = elements;
    // NOLINTBEGIN(bugprone-branch-clone): the check does not look inside OpenMP's loops
    if (rules->unpacked.size == sizeof(float)) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            floats[i] = floats[i] * (float)scale + (float)offset;
    } else if (rules->scales_in_f32) {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            doubles[i] = (float)doubles[i] * (float)scale + offset;
    } else {
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            doubles[i] = doubles[i] * scale + offset;
    }
    // NOLINTEND(bugprone-branch-clone)
}

void apply_cf_rules(const cf_rules *rules, block *b, buffer *scratch)
{
    for (size_t i = 0; i < rules->test_count; i++)
        mark_missing(b, rules->packed, rules->tests[i].is_missing, rules->tests[i].limit);
    if (!rules->scales && !rules->shifts)
        return;
    const buffer packed = b->elements;
    void *unpacked = reserve(scratch, b->count * rules->unpacked.size);
    if (convert_block(b, rules->packed, type_of(rules->unpacked), MAY_ROUND, unpacked) < b->count)
        die(EXIT_BAD_INPUT, "a value is too large for the type of its scale_factor");
    unpack(rules, unpacked, b->count);
    b->elements = *scratch;
    *scratch = packed;
}
