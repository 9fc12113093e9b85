#include "print.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

#include "number.h"

void print_json_string(const char *text)
{
    putchar('"');
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        if (*c < ' ' || *c == '"' || *c == '\\')
            printf("\\u%04x", *c);
        else
            putchar(*c);
    }
    putchar('"');
}

void print_values(sheaf_type type, const void *values, size_t count, bool json)
{
    for (size_t i = 0; i < count; i++) {
        const number_text t = text_of(type, (const char *)values + i * sheaf_type_size(type));
        const char *quote = json && isalpha((unsigned char)t.text[t.text[0] == '-']) ? "\"" : "";
        printf("%s%s%s%s", i == 0 ? "" : json ? ", " : " ", quote, t.text, quote);
    }
}

static void print_member_json(const sheaf_member_report *r)
{
    printf("{\"name\": ");
    print_json_string(r->name);
    printf(", \"values\": %" PRIu64 ", \"bytes_to_device\": %" PRIu64
           ", \"bytes_from_device\": %" PRIu64
           ", \"kernel_seconds\": %.9f, \"transfer_seconds\": %.9f, \"failures\": %" PRIu64
           ", \"values_handed_back\": %" PRIu64 "}",
           r->values, r->bytes_to_device, r->bytes_from_device, r->kernel_seconds,
           r->transfer_seconds, r->failures, r->values_handed_back);
}

void print_report(sheaf_ctx *ctx, bool wanted, bool json)
{
    size_t members = 0;
    must_work(sheaf_ctx_member_count(ctx, &members), NULL);
    for (size_t i = 0; i < members; i++) {
        sheaf_member_report r = {.size = sizeof r};
        must_work(sheaf_ctx_report(ctx, i, &r), NULL);
        if (wanted && json) {
            printf("%s\n    ", i == 0 ? ",\n  \"report\": [" : ",");
            print_member_json(&r);
            printf("%s", i + 1 == members ? "\n  ]" : "");
        } else if (wanted && r.bytes_from_device == 0) {
            note("%s: %" PRIu64 " values", r.name, r.values);
        } else if (wanted) {
            note("%s: %" PRIu64 " values, %" PRIu64 " bytes to it, %" PRIu64
                 " bytes from it, kernels %.3f ms, transfers %.3f ms",
                 r.name, r.values, r.bytes_to_device, r.bytes_from_device, 1e3 * r.kernel_seconds,
                 1e3 * r.transfer_seconds);
        }
        if (r.failures > 0)
            note("%s failed, and others redid %" PRIu64 " values: %s", r.name, r.values_handed_back,
                 r.last_failure);
    }
}

static sheaf_status extract(const sheaf_acc *acc, size_t part, const sheaf_selection *instead,
                            sheaf_output *out)
{
    return instead ? sheaf_selection_extract(instead, out) : sheaf_acc_extract_part(acc, part, out);
}

/* Lists may be far shorter than their limit, so their size is asked for rather than assumed. */
static sheaf_output extracted(const sheaf_acc *acc, size_t part, const sheaf_selection *instead)
{
    sheaf_output out = {sheaf_fn_part_type(sheaf_acc_fn(acc), part)};
    sheaf_status status = extract(acc, part, instead, &out);
    if (status == SHEAF_ERR_CAPACITY) {
        out = (sheaf_output){out.type, zeroed(out.count, sheaf_type_size(out.type)), out.count};
        status = extract(acc, part, instead, &out);
    }
    must_work(status, NULL);
    return out;
}

/* False unless the part is a histogram. */
static bool read_outside(const sheaf_acc *acc, size_t part, uint64_t outside[3])
{
    const sheaf_type type = sheaf_fn_part_type(sheaf_acc_fn(acc), part);
    return sheaf_histogram_outside(acc, part, &(sheaf_output){type, outside, 3}) == SHEAF_OK;
}

static void note_outside(const sheaf_acc *acc, size_t part, sheaf_type type)
{
    uint64_t outside[3];
    if (read_outside(acc, part, outside) && (outside[0] | outside[1] | outside[2]) != 0)
        note("outside the bins of %s: %s below, %s above and %s NaN",
             sheaf_fn_part_name(sheaf_acc_fn(acc), part), text_of(type, &outside[0]).text,
             text_of(type, &outside[1]).text, text_of(type, &outside[2]).text);
}

static void print_json(const sheaf_acc *acc, const sheaf_output *outs, bool exact)
{
    const sheaf_fn *fn = sheaf_acc_fn(acc);
    uint64_t rank_error = 0;
    printf("{\n  \"function\": ");
    print_json_string(sheaf_fn_describe(fn));
    printf(",\n  \"input_type\": \"%s\",\n  \"count\": %" PRIu64 ",\n  \"results\": [",
           sheaf_type_name(sheaf_fn_input_type(fn)), sheaf_acc_count(acc));
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
        printf("%s\n    {\"name\": \"%s\", \"type\": \"%s\", \"values\": [", part == 0 ? "" : ",",
               sheaf_fn_part_name(fn, part), sheaf_type_name(outs[part].type));
        print_values(outs[part].type, outs[part].data, outs[part].count, true);
        uint64_t outside[3];
        if (read_outside(acc, part, outside)) {
            printf("], \"outside\": [");
            print_values(outs[part].type, outside, 3, true);
        }
        printf("]}");
    }
    printf("\n  ]");
    if (sheaf_quantiles_rank_error(acc, &rank_error) == SHEAF_OK)
        printf(",\n  \"rank_error\": %" PRIu64, exact ? 0 : rank_error);
}

static void print_text(const sheaf_acc *acc, const sheaf_output *outs, bool exact)
{
    const sheaf_fn *fn = sheaf_acc_fn(acc);
    uint64_t rank_error = 0;
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
        printf("%s\t", sheaf_fn_part_name(fn, part));
        print_values(outs[part].type, outs[part].data, outs[part].count, false);
        putchar('\n');
    }
    (void)fflush(stdout);
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++)
        note_outside(acc, part, outs[part].type);
    if (sheaf_quantiles_rank_error(acc, &rank_error) == SHEAF_OK && rank_error > 0 && !exact)
        note("quantiles are within %" PRIu64 " ranks, of %" PRIu64 " values", rank_error,
             sheaf_acc_count(acc));
}

void print_results(const sheaf_acc *acc, sheaf_selection *const *selections, sheaf_ctx *ctx,
                   const options *o)
{
    const size_t parts = sheaf_fn_part_count(sheaf_acc_fn(acc));
    sheaf_output *outs = zeroed(parts, sizeof *outs);
    for (size_t part = 0; part < parts; part++)
        outs[part] = extracted(acc, part, selections ? selections[part] : NULL);
    (o->json ? print_json : print_text)(acc, outs, o->exact);
    if (ctx)
        print_report(ctx, o->report, o->json);
    printf("%s", o->json ? "\n}\n" : "");
    for (size_t part = 0; part < parts; part++)
        free(outs[part].data);
    free(outs);
}
