/* The built-in functions by name, and the text form. */
#include <stdlib.h>
#include <string.h>

#include "core/fn.h"
#include "fns/parsers.h"
#include "sheaf/builtin.h"

typedef struct builtin {
    const char *name;
    sheaf_status (*make)(sheaf_type input, sheaf_fn **fn); /* if it has no parameters */
    fn_parser *parse;
} builtin;

static const builtin builtins[] = {
    {"count", .make = sheaf_fn_count},
    {"sum", .parse = parse_sum},
    {"min", .make = sheaf_fn_min},
    {"max", .make = sheaf_fn_max},
    {"product", .make = sheaf_fn_product},
    {"and", .make = sheaf_fn_and},
    {"or", .make = sheaf_fn_or},
    {"xor", .make = sheaf_fn_xor},
    {"argmin", .make = sheaf_fn_argmin},
    {"argmax", .make = sheaf_fn_argmax},
    {"mean", .make = sheaf_fn_mean},
    {"variance", .parse = parse_variance},
    {"stddev", .parse = parse_stddev},
    {"covariance", .parse = parse_covariance},
    {"correlation", .make = sheaf_fn_correlation},
    {"norm1", .make = sheaf_fn_norm1},
    {"norm2", .make = sheaf_fn_norm2},
    {"max_abs", .make = sheaf_fn_max_abs},
    {"weighted_sum", .make = sheaf_fn_weighted_sum},
    {"weighted_mean", .make = sheaf_fn_weighted_mean},
    {"weighted_variance", .make = sheaf_fn_weighted_variance},
    {"quantiles", .parse = parse_quantiles},
    {"tdigest", .parse = parse_tdigest},
    {"binned_quantiles", .parse = parse_binned_quantiles},
    {"weighted_quantiles", .parse = parse_weighted_quantiles},
    {"histogram", .parse = parse_histogram},
    {"weighted_histogram", .parse = parse_weighted_histogram},
    {"top", .parse = parse_top_or_bottom},
    {"bottom", .parse = parse_top_or_bottom},
    {"sample", .parse = parse_sample},
    {"distinct", .parse = parse_distinct},
    {"unique", .parse = parse_unique},
    {"frequencies", .parse = parse_frequencies},
};

static sheaf_status make_builtin(arguments *args, sheaf_type input, sheaf_fn **fn)
{
    char names[512] = "";
    for (const builtin *b = builtins; b < builtins + sizeof builtins / sizeof *builtins; b++) {
        if (strcmp(b->name, args->owner) != 0) {
            list_append(names, sizeof names, b->name);
        } else if (b->parse) {
            return b->parse(args, input, fn);
        } else {
            TRY(arguments_finish(args));
            return b->make(input, fn);
        }
    }
    return FAIL(SHEAF_ERR_ARGUMENT, "unknown function '%.80s'; the functions are %s", args->owner,
                names);
}

/* Parses a type and a byte offset, such as "f64@8". */
static sheaf_status parse_field(const char *text, sheaf_type *type, size_t *offset)
{
    type_label label = {""};
    const char *at = strchr(text, '@');
    if (at && (size_t)(at - text) < sizeof label.text)
        memcpy(label.text, text, (size_t)(at - text));
    *type = type_from_label(label.text);
    if (!at || *type == 0 || at[1] == '\0' || at[1 + strspn(at + 1, "0123456789")] != '\0')
        return FAIL(SHEAF_ERR_ARGUMENT,
                    "field must be a type and a byte offset, such as f64@8, not '%s'", text);
    *offset = strtoul(at + 1, NULL, 10);
    return SHEAF_OK;
}

/* "name" or "name(arguments)". Any function takes the arguments `field` and `defaults`. */
static sheaf_status parse_part(char *text, sheaf_type input, sheaf_fn **fn)
{
    const char *name = trimmed(strsep(&text, "("));
    const char *listed = text ? strsep(&text, ")") : NULL;
    if (*name == '\0')
        return FAIL(SHEAF_ERR_ARGUMENT, "the spec lacks a function's name");
    if (listed && !text)
        return FAIL(SHEAF_ERR_ARGUMENT, "%.80s: a closing parenthesis is missing", name);
    if (text && *trimmed(text) != '\0')
        return FAIL(SHEAF_ERR_ARGUMENT, "%.80s: unexpected '%.80s' after its arguments", name,
                    text);

    arguments args = arguments_split(name, (char *)listed);
    size_t without_defaults = 0;
    argument_choice(&args, "defaults", (const char *const[]){"yes", "no", NULL}, &without_defaults);
    const char *field = argument_text(&args, "field");
    sheaf_type own = input;
    size_t offset = 0;
    if (field)
        TRY(parse_field(field, &own, &offset));

    sheaf_fn *inner = NULL;
    TRY(make_builtin(&args, own, &inner));
    if (field) {
        sheaf_fn *whole = inner;
        const sheaf_status status = sheaf_fn_of_field(whole, input, offset, &inner);
        sheaf_fn_free(whole);
        TRY(status);
    }
    if (!without_defaults) {
        *fn = inner;
        return SHEAF_OK;
    }
    const sheaf_status status = sheaf_fn_without_defaults(inner, fn);
    sheaf_fn_free(inner);
    return status;
}

/* Cuts at the first comma outside parentheses, as strsep would. */
static char *next_part(char **rest)
{
    char *part = *rest;
    char *end = part + strcspn(part, ",(");
    if (*end == '(')
        end += strcspn(end, ")");
    end += strcspn(end, ",");
    *rest = *end == ',' ? end + 1 : NULL;
    *end = '\0';
    return part;
}

sheaf_status sheaf_fn_parse(const char *spec, sheaf_type input, sheaf_fn **fn)
{
    REQUIRE(spec);
    REQUIRE(fn);
    char *text = NULL;
    TRY(spec_copy(spec, &text));

    sheaf_fn *parts[SHEAF_MAX_PARTS + 1] = {NULL};
    size_t count = 0;
    sheaf_status status = SHEAF_OK;
    for (char *rest = text; rest && count <= SHEAF_MAX_PARTS && status == SHEAF_OK; count++)
        status = parse_part(next_part(&rest), input, &parts[count]);
    if (status == SHEAF_OK)
        status = sheaf_fn_compose(parts, count, fn);

    while (count > 0)
        sheaf_fn_free(parts[--count]);
    release(text);
    return status;
}
