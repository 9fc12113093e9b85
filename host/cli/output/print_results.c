/* The results of an accumulator, a line for each part; or of a grid, a row for each cell. */
#include <inttypes.h>

#include "print.h"
#include "write.h"

static void print_range(const part_results *p, size_t first, size_t count, bool json)
{
    for (size_t i = first; i < first + count; i++) {
        if (i > first)
            (void)fputs(json ? ", " : " ", stdout);
        if (is_absent(p, i))
            (void)fputs(json ? "null" : "NA", stdout);
        else
            print_values(p->type, result_at(p, i), 1, json);
    }
}

static void print_axes_json(const results *r)
{
    printf("\"shape\": [");
    print_values(SHEAF_U64, r->layout.shape, r->layout.rank, true);
    printf("],\n  \"axes\": [");
    for (size_t axis = 0; axis < r->layout.rank; axis++) {
        printf("%s", axis > 0 ? ", " : "");
        print_json_string(name_of_axis(r, axis).text);
    }
    printf("],\n  \"counts\": [");
    print_values(SHEAF_I64, r->counts, r->cells, true);
    putchar(']');
}

/* It leaves the object open. */
static void print_json(const results *r, const sheaf_acc *acc, bool exact)
{
    uint64_t rank_error = 0;
    printf("{\n  \"function\": ");
    print_json_string(sheaf_fn_describe(r->fn));
    printf(",\n  \"input_type\": \"%s\",\n  ", sheaf_type_name(sheaf_fn_input_type(r->fn)));
    if (acc)
        printf("\"count\": %" PRIu64, sheaf_acc_count(acc));
    else
        print_axes_json(r);
    printf(",\n  \"results\": [");
    for (size_t part = 0; part < r->part_count; part++) {
        const part_results *p = &r->parts[part];
        uint64_t outside[3];
        printf("%s\n    {\"name\": \"%s\", \"type\": \"%s\", \"values\": [", part == 0 ? "" : ",",
               p->name, sheaf_type_name(p->type));
        print_range(p, 0, r->cells * p->width, true);
        if (acc && read_outside(acc, part, outside)) {
            printf("], \"outside\": [");
            print_values(p->type, outside, 3, true);
        }
        printf("]}");
    }
    printf("\n  ]");
    if (acc && sheaf_quantiles_rank_error(acc, &rank_error) == SHEAF_OK)
        printf(",\n  \"rank_error\": %" PRIu64, exact ? 0 : rank_error);
}

static void print_lines(const results *r)
{
    for (const part_results *p = r->parts; p < r->parts + r->part_count; p++) {
        printf("%s\t", p->name);
        print_range(p, 0, p->width, false);
        putchar('\n');
    }
}

static void print_rows(const results *r)
{
    const layout *l = &r->layout;
    const strides cells = dense_strides(l->rank, l->shape, false);
    for (size_t axis = 0; axis < l->rank; axis++) {
        const name_text name = name_of_axis(r, axis);
        put_escaped(stdout, name.text, strlen(name.text), false);
        putchar('\t');
    }
    for (size_t part = 0; part < r->part_count; part++)
        printf("%s%c", r->parts[part].name, part + 1 < r->part_count ? '\t' : '\n');
    for (size_t cell = 0; cell < r->cells; cell++) {
        for (size_t axis = 0; axis < l->rank; axis++) {
            (void)fputs(text_of_position(r, axis, cell / cells.of[axis] % l->shape[axis]).text,
                        stdout);
            putchar('\t');
        }
        for (size_t part = 0; part < r->part_count; part++) {
            print_range(&r->parts[part], cell * r->parts[part].width, r->parts[part].width, false);
            putchar(part + 1 < r->part_count ? '\t' : '\n');
        }
    }
}

void deliver_results(const results *r, const sheaf_acc *acc, sheaf_ctx *ctx, const options *o)
{
    if (o->out)
        write_results(r, o->out);
    else if (o->json)
        print_json(r, acc, o->exact);
    else
        (r->layout.rank == 0 ? print_lines : print_rows)(r);
    if (o->plot)
        plot_results(r);
    (void)fflush(stdout);
    if (!acc)
        note_accuracy_of_cells(r, o->exact);
    else if (!o->json)
        note_accuracy(r, acc, o->exact);
    if (ctx)
        print_report(ctx, o->report, o->json);
    printf("%s", o->json ? "\n}\n" : "");
}
