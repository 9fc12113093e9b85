/* A column of a CSV or TSV file. Threads parse stretches of the file side by side. Each guesses
 * that its stretch begins a row, which is true unless the newline before it lay within quotes. */
#include <omp.h>

#include "csv_rows.h"
#include "formats.h"

/* The fuzzer makes it small, so that short inputs are cut too. */
#ifndef STRETCH_BYTES
#define STRETCH_BYTES ((size_t)1 << 19)
#endif

enum { MOST_THREADS = 16 };

typedef struct csv_file {
    csv_task task;
    size_t threads;
    char *bytes;
    row_parser parsers[MOST_THREADS];
    size_t in_use;      /* the parsers that hold rows; the last has the row in hand */
    size_t parser, row; /* the next row to deliver */
    size_t line;        /* where the next bytes begin */
    bool has_ended;
} csv_file;

static void close_parsers(csv_file *f)
{
    for (size_t i = 0; i < f->threads && f->in_use > 0; i++)
        row_parser_free(&f->parsers[i]);
    f->in_use = 0;
}

static void start(source *s, csv_file *f, bool is_survey)
{
    f->task.rules = is_survey ? (number_rules){0} : rules_of(s);
    f->task.survey.may_be_strings = is_survey && s->role == ROLE_KEYS;
    for (size_t i = 0; i < f->threads; i++)
        row_parser_begin(&f->parsers[i], &f->task);
    f->in_use = 1;
    f->parser = f->row = 0;
    f->line = f->task.shape.first_line;
    f->has_ended = false;
    stream_rewind(&s->stream, !is_survey);
    for (size_t left = f->task.shape.first_byte, step = 0; left > 0; left -= step)
        stream_read(&s->stream, f->bytes, step = lesser(left, STRETCH_BYTES));
}

static void swap_parsers(csv_file *f, size_t a, size_t b)
{
    const row_parser held = f->parsers[a];
    f->parsers[a] = f->parsers[b];
    f->parsers[b] = held;
}

/* Cuts the bytes after newlines, and gives the number of stretches. */
static size_t cut_stretches(const csv_file *f, size_t size, size_t *starts)
{
    size_t count = 1;
    starts[0] = 0;
    for (size_t from = STRETCH_BYTES; from < size; from += STRETCH_BYTES) {
        const char *newline = memchr(f->bytes + from, '\n', lesser(STRETCH_BYTES, size - from));
        if (newline)
            starts[count++] = (size_t)(newline + 1 - f->bytes);
    }
    starts[count] = size;
    return count;
}

static void parse_more(source *s, csv_file *f)
{
    size_t starts[MOST_THREADS + 1];
    const size_t size = stream_read(&s->stream, f->bytes, f->threads * STRETCH_BYTES);
    const size_t stretches = cut_stretches(f, size, starts);
    swap_parsers(f, 0, f->in_use - 1);
#pragma omp parallel for num_threads((int)stretches) schedule(static, 1)
    for (size_t i = 0; i < stretches; i++) {
        (i == 0 ? clear_rows : row_parser_reset)(&f->parsers[i]);
        parse_rows(&f->parsers[i], f->bytes + starts[i], starts[i + 1] - starts[i]);
    }
    f->in_use = 1;
    for (size_t i = 1; i < stretches; i++) {
        row_parser *before = &f->parsers[f->in_use - 1];
        if (is_within_quotes(before))
            parse_rows(before, f->bytes + starts[i], starts[i + 1] - starts[i]);
        else
            swap_parsers(f, f->in_use++, i);
    }
    f->has_ended = size < f->threads * STRETCH_BYTES;
    if (f->has_ended)
        parse_last_row(&f->parsers[f->in_use - 1]);

    for (size_t i = 0; i < f->in_use; i++) {
        const csv_rows *rows = &f->parsers[i].rows;
        f->line += rows->lines;
        if (rows->fault[0] != '\0')
            die(EXIT_BAD_INPUT, "%s: line %zu: %s", s->name, f->line, rows->fault);
    }
    f->parser = f->row = 0;
}

static void append_strings(block *to, const block *from, size_t first, size_t count)
{
    const size_t *theirs = (size_t *)from->elements.bytes + first;
    size_t *ours = (size_t *)to->elements.bytes + to->count;
    for (size_t i = 1; i <= count; i++)
        ours[i] = ours[0] + theirs[i] - theirs[0];
    memcpy((char *)reserve(&to->text, ours[count]) + ours[0], (char *)from->text.bytes + theirs[0],
           theirs[count] - theirs[0]);
}

static void read_csv(source *s, const box *b, block *to)
{
    csv_file *f = s->state;
    const size_t wanted = count_of(b->rank, b->shape);
    const size_t size = s->stored.size;
    if (f->in_use == 0)
        start(s, f, false);
    memset(to->elements.bytes, 0, size);
    for (to->count = 0; to->count < wanted && (f->parser < f->in_use || !f->has_ended);) {
        if (f->parser == f->in_use)
            parse_more(s, f);
        const block *from = &f->parsers[f->parser].rows.column;
        const size_t count = lesser(from->count - f->row, wanted - to->count);
        if (count == 0) {
            f->parser++;
            f->row = 0;
            continue;
        }
        if (s->type == SHEAF_STRING)
            append_strings(to, from, f->row, count);
        else
            memcpy((char *)to->elements.bytes + to->count * size,
                   (char *)from->elements.bytes + f->row * size, count * size);
        if (memchr(flags_of(from) + f->row, 0, count))
            memcpy(block_flags(to, wanted) + to->count, flags_of(from) + f->row, count);
        to->count += count;
        f->row += count;
    }
}

static sheaf_type find_type(source *s, csv_file *f)
{
    start(s, f, true);
    type_survey survey = f->task.survey;
    while (!f->has_ended && !survey_is_settled(&survey)) {
        parse_more(s, f);
        for (size_t i = 0; i < f->in_use; i++)
            survey_merge(&survey, &f->parsers[i].rows.survey);
        progress(s->name, f->line, 0);
    }
    close_parsers(f);
    return survey_type(&survey);
}

static void close_csv(source *s)
{
    csv_file *f = s->state;
    close_parsers(f);
    free(f->bytes);
}

void open_csv(source *s)
{
    static const reader csv_reader = {read_csv, close_csv, .is_flat = true, .is_text = true};
    csv_file *f = s->state = zeroed(1, sizeof *f);
    s->reader = &csv_reader;
    s->layout = (layout){1, {UNKNOWN_LENGTH}};
    s->is_sequential = true;
    f->threads = lesser((size_t)omp_get_max_threads(), MOST_THREADS);
    f->bytes = zeroed(f->threads, STRETCH_BYTES);
    stream_rewind(&s->stream, false);
    f->task = (csv_task){find_csv_shape(s), {0}, s->options->decimal_comma, survey_for(s)};
    if (!s->type)
        s->type = find_type(s, f);
}
