/* Pictures in the terminal, drawn with Unicode's block elements. */
#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "print.h"

enum { USUAL_COLUMNS = 80, LEAST_BAR = 10, LEVELS = 8 };

typedef struct range {
    double low, high;
} range;

static size_t terminal_columns(void)
{
    struct winsize size = {0};
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : USUAL_COLUMNS;
}

/* Of the finite ones among every `step`-th result. With none, low is above high. */
static range range_of(const part_results *p, size_t first, size_t count, size_t step)
{
    range r = {INFINITY, -INFINITY};
    for (size_t i = 0; i < count; i++) {
        const double value = result_as_real(p, first + i * step);
        if (isfinite(value))
            r = (range){fmin(r.low, value), fmax(r.high, value)};
    }
    return r;
}

/* From 0 to 1. Halving keeps the differences finite. */
static double share_of(range r, double value)
{
    const double share = (value / 2 - r.low / 2) / (r.high / 2 - r.low / 2);
    return isnan(share) ? 0 : fmax(0, fmin(share, 1));
}

static void print_bar(double share, size_t columns)
{
    static const char *const eighths[LEVELS] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
    const size_t length = (size_t)ceil(share * (double)(columns * LEVELS));
    for (size_t i = 0; i < length / LEVELS; i++)
        printf("█");
    puts(eighths[length % LEVELS]);
}

/* A row has a label, the result and a bar, which starts at zero or at the least quantile. */
static void plot_rows(const part_results *p, size_t rows, char *const *labels, bool starts_at_zero)
{
    range r = range_of(p, 0, rows, 1);
    size_t label_width = 0;
    size_t value_width = 0;
    r.low = starts_at_zero ? fmin(r.low, 0) : r.low;
    for (size_t i = 0; i < rows; i++) {
        label_width = greater(label_width, strlen(labels[i]));
        value_width = greater(value_width, strlen(text_of(p->type, result_at(p, i)).text));
    }
    const size_t used = label_width + value_width + 4;
    const size_t columns = greater(terminal_columns(), used + LEAST_BAR) - used;
    printf("\n%s\n", p->name);
    for (size_t i = 0; i < rows; i++) {
        printf("%*s  %*s │", (int)label_width, labels[i], (int)value_width,
               text_of(p->type, result_at(p, i)).text);
        print_bar(share_of(r, result_as_real(p, i)), columns);
    }
}

/* With fewer values than quantiles, the results are those values in order. */
static void plot_distribution(const results *r, size_t part)
{
    const part_results *p = &r->parts[part];
    size_t edge_count = 0;
    double *edges = edges_of(r->fn, part, &edge_count);
    double *probabilities = probabilities_of(r->fn, part);
    size_t rows = edges ? lesser(edge_count - 1, p->width) : probabilities ? p->width : 0;
    while (!edges && rows > (size_t)r->counts[0] && isnan(result_as_real(p, rows - 1)))
        rows--;
    const bool is_short = rows < sheaf_fn_part_length(r->fn, part);
    char **labels = zeroed(rows, sizeof *labels);
    for (size_t i = 0; i < rows; i++)
        labels[i] = edges ? formatted("%.8g to %.8g", edges[i], edges[i + 1])
                          : formatted("%.6g%%", 100 * (is_short ? (double)(i + 1) / (double)rows
                                                                : probabilities[i]));
    if (rows > 0)
        plot_rows(p, rows, labels, edges != NULL);
    for (size_t i = 0; i < rows; i++)
        free(labels[i]);
    free(labels);
    free(edges);
    free(probabilities);
}

/* Where there are more cells than columns, a column shows the mean of its finite ones. */
static void plot_sparkline(const results *r, const part_results *p, size_t place)
{
    static const char *const levels[LEVELS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    const range all = range_of(p, place, r->cells, p->width);
    const size_t columns = lesser(r->cells, terminal_columns());
    printf(p->width > 1 ? "\n%s[%zu]" : "\n%s", p->name, place);
    printf(all.low <= all.high ? " from %.6g to %.6g, along " : " has no finite value along ",
           all.low, all.high);
    const name_text axis = name_of_axis(r, 0);
    put_escaped(stdout, axis.text, strlen(axis.text), false);
    printf(" %s to %s\n", text_of_position(r, 0, 0).text,
           text_of_position(r, 0, r->cells - 1).text);
    for (size_t column = 0; column < columns; column++) {
        double sum = 0;
        double count = 0;
        for (size_t cell = column * r->cells / columns; cell < (column + 1) * r->cells / columns;
             cell++) {
            const double value = result_as_real(p, cell * p->width + place);
            sum += isfinite(value) ? share_of(all, value) : 0;
            count += isfinite(value) != 0;
        }
        printf("%s", count > 0 ? levels[lround(sum / count * (LEVELS - 1))] : " ");
    }
    putchar('\n');
}

void check_plot(const sheaf_fn *fn, size_t rank)
{
    bool has_distribution = false;
    for (size_t part = 0; part < sheaf_fn_part_count(fn); part++) {
        const char *name = sheaf_fn_part_name(fn, part);
        if (!is_number(sheaf_fn_part_type(fn, part)))
            die(EXIT_USAGE, "--plot draws numbers, and %s gives records", name);
        has_distribution |=
            strstr(name, "histogram") || strstr(name, "quantiles") || strstr(name, "tdigest");
    }
    if (rank > 1)
        die(EXIT_USAGE, "--plot draws a result along one axis, and %zu axes remain", rank);
    if (rank == 0 && !has_distribution)
        die(EXIT_USAGE,
            "--plot needs a histogram or quantiles in the SPEC, or --axis with one axis left");
}

void plot_results(const results *r)
{
    for (size_t part = 0; part < r->part_count && r->cells > 0; part++) {
        if (r->layout.rank == 0)
            plot_distribution(r, part);
        for (size_t place = 0; r->layout.rank == 1 && place < r->parts[part].width; place++)
            plot_sparkline(r, &r->parts[part], place);
    }
}
