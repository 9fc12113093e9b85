#include "csv_header.h"

#include <csv.h>
#include <ctype.h>

#include "formats.h"

enum { HEAD_BYTES = 1 << 20, SAMPLE_ROWS = 256, NO_ROW = SAMPLE_ROWS };

typedef struct row {
    size_t first_cell, width;
    size_t line;
    size_t end_byte, end_line; /* where the next row may begin */
} row;

/* The first rows that are not blank, as one separator cuts them. */
typedef struct sample {
    unsigned char separator;
    row rows[SAMPLE_ROWS + 1];
    size_t row_count;
    buffer cells; /* offsets into the text, where each has a terminator */
    buffer text;
    size_t cell_count, text_size;
    size_t usual_width;
    size_t first_full_row; /* the first below any titles */
    size_t header;         /* or NO_ROW */
} sample;

static const char *cell_at(const sample *t, size_t row, size_t column)
{
    if (column >= t->rows[row].width)
        return "";
    return (char *)t->text.bytes + ((size_t *)t->cells.bytes)[t->rows[row].first_cell + column];
}

static void take_cell(void *text, size_t length, void *state)
{
    sample *t = state;
    size_t *cells = reserve(&t->cells, (t->cell_count + 1) * sizeof *cells);
    char *to = (char *)reserve(&t->text, t->text_size + length + 1) + t->text_size;
    *(char *)mempcpy(to, length > 0 ? text : "", length) = '\0';
    cells[t->cell_count++] = t->text_size;
    t->text_size += length + 1;
    t->rows[t->row_count].width++;
}

static void end_row(int terminator, void *state)
{
    sample *t = state;
    t->rows[++t->row_count].first_cell = t->cell_count;
}

static size_t end_of_line(const char *head, size_t size, size_t start)
{
    size_t end = start;
    while (end < size && head[end] != '\n' && head[end] != '\r')
        end++;
    return lesser(end + 1 + (end + 1 < size && memcmp(head + end, "\r\n", 2) == 0), size);
}

/* The parser gets a line at a time, so that each row's place is known. */
static void read_sample(sample *t, const char *head, size_t size, size_t start)
{
    struct csv_parser parser;
    csv_init(&parser, 0);
    csv_set_delim(&parser, t->separator);
    for (size_t line = 1; start < size && t->row_count < SAMPLE_ROWS; line++) {
        const size_t end = end_of_line(head, size, start);
        row *next = &t->rows[t->row_count];
        if (next->width == 0 && !parser.quoted)
            next->line = line;
        csv_parse(&parser, head + start, end - start, take_cell, end_row, t);
        if (end == size && size < HEAD_BYTES)
            csv_fini(&parser, take_cell, end_row, t);
        next->end_byte = start = end;
        next->end_line = line + 1;
    }
    csv_free(&parser);
}

static bool is_comment(const sample *t, size_t row)
{
    return *cell_at(t, row, 0) == '#' && (t->rows[row].width == 1 || cell_at(t, row, 0)[1] == ' ');
}

static size_t rows_of_width(const sample *t, size_t width)
{
    size_t count = 0;
    for (size_t row = 0; row < t->row_count; row++)
        count += t->rows[row].width == width && !is_comment(t, row);
    return count;
}

static bool is_numeric(const char *cell)
{
    return *cell != '\0' && cell[number_length(cell)] == '\0';
}

/* A date, or a number with a slip in it, is not a word. Nor is NA. */
static bool is_word(const char *cell)
{
    double ignored = 0;
    return !isdigit((unsigned char)cell[strspn(cell, "+-.")]) &&
           parse_number(cell, strlen(cell), &(number_rules){SHEAF_F64, MAY_ROUND}, &ignored) ==
               NOT_A_NUMBER;
}

static size_t cells_that(bool (*test)(const char *cell), const sample *t, size_t row)
{
    size_t count = 0;
    for (size_t column = 0; column < t->rows[row].width; column++)
        count += test(cell_at(t, row, column));
    return count;
}

static bool is_empty(const char *cell) { return *cell == '\0'; }

/* A spreadsheet pads a title, and an empty row below it, to the width of the table. */
static bool is_title(const sample *t, size_t row)
{
    const size_t width = t->rows[row].width;
    const size_t filled = width - cells_that(is_empty, t, row);
    if (is_comment(t, row))
        return true;
    if (width != t->usual_width)
        return filled <= 1 && cells_that(is_numeric, t, row) == 0;
    return width > 1 && (filled == 0 || (filled == 1 && is_word(cell_at(t, row, 0))));
}

static void find_first_full_row(sample *t)
{
    size_t most = 0;
    for (size_t row = 0; row < t->row_count; row++) {
        const size_t count = rows_of_width(t, t->rows[row].width);
        if (count >= most) {
            most = count;
            t->usual_width = t->rows[row].width;
        }
    }
    while (t->first_full_row < t->row_count && is_title(t, t->first_full_row))
        t->first_full_row++;
}

/* NumPy's savetxt writes the header as a comment. */
static const char *name_at(const sample *t, size_t row, size_t column)
{
    const char *cell = cell_at(t, row, column);
    return column == 0 && strncmp(cell, "# ", 2) == 0 ? cell + 2 : cell;
}

/* Gives how many columns have the name, and sets the first. */
static size_t find_name(const sample *t, size_t row, const char *name, size_t *column)
{
    size_t count = 0;
    for (size_t i = row < t->row_count ? t->rows[row].width : 0; i-- > 0;) {
        if (strcmp(name_at(t, row, i), name) == 0) {
            *column = i;
            count++;
        }
    }
    return count;
}

static bool has_word_above_number(const sample *t, size_t row)
{
    for (size_t column = 0; column < t->rows[row].width; column++)
        if (is_word(cell_at(t, row, column)))
            for (size_t below = row + 1; below < t->row_count; below++)
                if (is_numeric(cell_at(t, below, column)))
                    return true;
    return false;
}

static size_t find_header(const sample *t, const char *name)
{
    const size_t first = t->first_full_row;
    size_t column = 0;
    size_t number = 0;
    const bool is_in_first = find_name(t, first, name, &column) > 0;
    if (!parse_whole_number(name, &number)) {
        for (size_t row = 0; row < t->row_count && !is_in_first; row++)
            if (find_name(t, row, name, &column) > 0)
                return row;
        return first;
    }
    if (first == t->row_count)
        return NO_ROW;
    const size_t width = t->rows[first].width;
    const size_t labels =
        cells_that(is_word, t, first) + (width > 1 && is_empty(cell_at(t, first, 0)));
    const bool cannot_be_data = labels == width || has_word_above_number(t, first);
    return cannot_be_data || (is_in_first && (labels > 0 || number == 0 || number > width))
               ? first
               : NO_ROW;
}

static size_t row_at_line(const sample *t, size_t line)
{
    for (size_t row = 0; row < t->row_count; row++)
        if (t->rows[row].line == line)
            return row;
    return NO_ROW;
}

/* The best separator gives a header with the name in it, and the most rows of one width. */
static size_t score(const sample *t, const source *s)
{
    size_t column = 0;
    const bool has_name = find_name(t, t->header, s->variable, &column) > 0;
    const bool is_number = parse_whole_number(s->variable, &column);
    const size_t width = t->header < t->row_count ? t->rows[t->header].width : t->usual_width;
    const size_t even_rows = width > 1 || (has_name && !is_number) ? rows_of_width(t, width) : 0;
    if (t->separator == ',' && s->options->decimal_comma && t->header == NO_ROW)
        return 0;
    return (has_name && !is_number ? 4 * SAMPLE_ROWS : 0) + 2 * even_rows + (width > 1);
}

static void free_sample(sample *t)
{
    if (t) {
        free(t->cells.bytes);
        free(t->text.bytes);
    }
    free(t);
}

/* A tie goes to the comma last, since commas also occur within numbers. */
static sample *best_sample(const source *s, const char *head, size_t size, size_t start)
{
    sample *best = NULL;
    for (const char *separator = "\t;|,"; *separator != '\0'; separator++) {
        sample *t = zeroed(1, sizeof *t);
        t->separator = (unsigned char)*separator;
        read_sample(t, head, size, start);
        find_first_full_row(t);
        t->header = s->options->header ? row_at_line(t, s->options->header_line)
                                       : find_header(t, s->variable);
        const bool is_better = !best || score(t, s) > score(best, s);
        free_sample(is_better ? best : t);
        best = is_better ? t : best;
    }
    return best;
}

static _Noreturn void refuse_name(const source *s, const sample *t, size_t width)
{
    char names[2048] = "";
    for (size_t column = 0; t->header < t->row_count && column < width; column++)
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), "%s'%s'",
                       column > 0 ? ", " : ": ", name_at(t, t->header, column));
    die(EXIT_BAD_INPUT, "%s: there is no column '%s'. Counting from 1, it has %zu%s",
        s->stream.name, s->variable, width, names);
}

static size_t find_column(const source *s, const sample *t, size_t width)
{
    size_t column = 0;
    const size_t named = find_name(t, t->header, s->variable, &column);
    if (named > 1)
        die(EXIT_BAD_INPUT, "%s: %zu columns have that name; pick one by its number, such as %zu",
            s->name, named, column + 1);
    if (named == 1)
        return column;
    if (!parse_whole_number(s->variable, &column) || column == 0 || column > width)
        refuse_name(s, t, width);
    return column - 1;
}

/* Says what was assumed, wherever another reading is possible. */
static void note_guesses(const source *s, const sample *t, size_t top)
{
    size_t number = 0;
    const bool has_header = t->header == top;
    if (s->options->header || s->quiet)
        return;
    if (top > 0 && !has_header && t->separator == ',' && t->usual_width == 2 &&
        !is_comment(t, top - 1))
        die(EXIT_BAD_INPUT,
            "%s: line %zu is a title above two columns, or the name of one with decimal commas; "
            "give --header 0 or --decimal-comma",
            s->name, t->rows[top - 1].line);
    if (top > 0 && !(is_comment(t, 0) && is_comment(t, top - 1)))
        note("%s: skipped the lines above line %zu as titles", s->name, t->rows[top].line);
    if (parse_whole_number(s->variable, &number) &&
        (!has_header || cells_that(is_numeric, t, top) > 0))
        note("%s: line %zu is read as %s; --header says otherwise", s->name, t->rows[top].line,
             has_header ? "the header" : "data, and not as a header");
}

static csv_shape shape_of(const source *s, const sample *t, size_t start)
{
    const bool has_header = t->header < t->row_count;
    const size_t top = has_header ? t->header : t->first_full_row;
    if (s->options->header_line > 0 && !has_header)
        die(EXIT_BAD_INPUT, "%s: none of the first %d rows begins at line %zu", s->name,
            SAMPLE_ROWS, s->options->header_line);
    if (top >= t->row_count)
        die(EXIT_BAD_INPUT, "%s: no table begins within its first %d rows and 1 MiB", s->name,
            SAMPLE_ROWS);

    const size_t width = t->rows[top].width;
    csv_shape shape = {t->separator, find_column(s, t, width), width, width, start, 1};
    size_t named = width;
    while (has_header && named > shape.column + 1 && is_empty(cell_at(t, top, named - 1)))
        named--;
    if (t->usual_width >= named)
        shape.row_width = t->usual_width;
    if (top + has_header > 0) {
        shape.first_byte = t->rows[top + has_header - 1].end_byte;
        shape.first_line = t->rows[top + has_header - 1].end_line;
    }
    note_guesses(s, t, top);
    return shape;
}

csv_shape find_csv_shape(source *s)
{
    char *head = zeroed(HEAD_BYTES, 1);
    const size_t size = stream_read(&s->stream, head, HEAD_BYTES);
    if (memchr(head, '\0', size))
        die(EXIT_BAD_INPUT, "%s: it has a zero byte, so it is not a table in UTF-8",
            s->stream.name);
    const size_t start = memcmp(head, BYTE_ORDER_MARK, 3) == 0 ? 3 : 0;
    sample *t = best_sample(s, head, size, start);
    const csv_shape shape = shape_of(s, t, start);
    free_sample(t);
    free(head);
    return shape;
}
