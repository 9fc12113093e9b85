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

/* Above the data, "# " begins a comment even if separators follow. */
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

static void find_first_full_row(sample *t, bool has_titles)
{
    size_t most = 0;
    for (size_t row = 0; row < t->row_count; row++) {
        const size_t count = rows_of_width(t, t->rows[row].width);
        if (count >= most) {
            most = count;
            t->usual_width = t->rows[row].width;
        }
    }
    while (t->first_full_row < t->row_count &&
           (has_titles ? is_title : is_comment)(t, t->first_full_row))
        t->first_full_row++;
}

/* NumPy's savetxt writes the header as a comment. */
static bool has_name(const sample *t, size_t row, size_t column, const char *name)
{
    const char *cell = cell_at(t, row, column);
    return strcmp(cell, name) == 0 ||
           (column == 0 && strncmp(cell, "# ", 2) == 0 && strcmp(cell + 2, name) == 0);
}

/* Gives how many columns have the name, and sets the first. */
static size_t find_name(const sample *t, size_t row, const char *name, size_t *column)
{
    size_t count = 0;
    for (size_t i = row < t->row_count ? t->rows[row].width : 0; i-- > 0;) {
        if (has_name(t, row, i, name)) {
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

static bool row_has_name(const sample *t, size_t row, const char *name)
{
    return find_name(t, row, name, &(size_t){0}) > 0;
}

/* Words, and the empty cell that pandas writes above its index. */
static size_t count_labels(const sample *t, size_t row)
{
    return cells_that(is_word, t, row) + (t->rows[row].width > 1 && is_empty(cell_at(t, row, 0)));
}

/* The name may also be in a comment, or in a row of words below titles that have several cells. */
static size_t header_with_name(const sample *t, const char *name)
{
    for (size_t row = 0; row < t->row_count && !row_has_name(t, t->first_full_row, name); row++)
        if (row_has_name(t, row, name) &&
            (row < t->first_full_row || cells_that(is_numeric, t, row) == 0))
            return row;
    return t->first_full_row;
}

/* The first row is a header if it cannot be data, or if the number is a name in it and not plainly
 * a value. */
static size_t header_for_number(const sample *t, const char *name, size_t number)
{
    const size_t first = t->first_full_row;
    if (first == t->row_count)
        return NO_ROW;
    const size_t width = t->rows[first].width;
    const size_t labels = count_labels(t, first);
    const bool cannot_be_data = labels == width || has_word_above_number(t, first);
    const bool is_name =
        row_has_name(t, first, name) && (labels > 0 || number == 0 || number > width);
    return cannot_be_data || is_name ? first : NO_ROW;
}

/* A table of one column needs no name. */
static const char *wanted_name(const source *s) { return s->variable ? s->variable : "1"; }

static size_t row_at_line(const sample *t, size_t line)
{
    for (size_t row = 0; row < t->row_count; row++)
        if (t->rows[row].line == line)
            return row;
    return NO_ROW;
}

static size_t find_header(const sample *t, const source *s)
{
    size_t number = 0;
    if (s->options->header)
        return row_at_line(t, s->options->header_line);
    return parse_whole_number(wanted_name(s), &number)
               ? header_for_number(t, wanted_name(s), number)
               : header_with_name(t, wanted_name(s));
}

/* Ranks a separator: first by whether its header has the name, then by its rows of one width, and
 * then by whether it separates anything. Any separator gives even rows of one cell, so those count
 * only below the name. */
static size_t score(const sample *t, const source *s)
{
    const bool is_named = !parse_whole_number(wanted_name(s), &(size_t){0}) &&
                          row_has_name(t, t->header, wanted_name(s));
    const size_t width = t->header < t->row_count ? t->rows[t->header].width : t->usual_width;
    const size_t even_rows = width > 1 || is_named ? rows_of_width(t, width) : 0;
    if (t->separator == ',' && s->options->decimal_comma && t->header == NO_ROW)
        return 0;
    return ((is_named ? SAMPLE_ROWS + 1 : 0) + even_rows) * 2 + (width > 1);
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
    for (const char *separator = "\t;,"; *separator != '\0'; separator++) {
        sample *t = zeroed(1, sizeof *t);
        t->separator = (unsigned char)*separator;
        read_sample(t, head, size, start);
        find_first_full_row(t, !s->options->header);
        t->header = find_header(t, s);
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
                       column > 0 ? ", " : ": ", cell_at(t, t->header, column));
    if (!s->variable)
        die(EXIT_BAD_INPUT, "%s: pick one with FILE:NAME of its %zu columns%s", s->name, width,
            names);
    die(EXIT_BAD_INPUT, "%s: there is no column '%s'. Counting from 1, it has %zu%s%s",
        s->stream.name, s->variable, width, names,
        width == 1 ? ". Only commas, semicolons and tabs separate cells" : "");
}

static size_t find_column(const source *s, const sample *t, size_t width)
{
    size_t column = 0;
    if (!s->variable && width > 1)
        refuse_name(s, t, width);
    const size_t named = find_name(t, t->header, wanted_name(s), &column);
    if (named > 1)
        die(EXIT_BAD_INPUT, "%s: %zu columns have that name; pick one by its number, such as %zu",
            s->name, named, column + 1);
    if (named == 1)
        return column;
    if (!parse_whole_number(wanted_name(s), &column) || column == 0 || column > width)
        refuse_name(s, t, width);
    return column - 1;
}

/* As in "country,2019,2020". */
static bool is_label_and_sequence(const sample *t, size_t row)
{
    const size_t width = t->rows[row].width;
    size_t first = 0;
    size_t second = 0;
    return width > 2 && count_labels(t, row) > 0 &&
           parse_whole_number(cell_at(t, row, width - 2), &first) &&
           parse_whole_number(cell_at(t, row, width - 1), &second) && second == first + 1;
}

/* Says what was assumed, wherever another reading is possible. */
static void note_guesses(const source *s, const sample *t, size_t top)
{
    size_t number = 0;
    const bool has_header = t->header == top;
    if (s->options->header || s->quiet)
        return;
    if (!has_header && is_label_and_sequence(t, top))
        die(EXIT_BAD_INPUT, "%s: line %zu may be a header or data; give --header %zu or --header 0",
            s->name, t->rows[top].line, t->rows[top].line);
    if (top > 0 && !has_header && t->separator == ',' && t->usual_width == 2 &&
        !is_comment(t, top - 1))
        die(EXIT_BAD_INPUT,
            "%s: line %zu is a title above two columns, or the name of one with decimal commas; "
            "give --header 0 or --decimal-comma",
            s->name, t->rows[top - 1].line);
    if (top > 0 && !(is_comment(t, 0) && is_comment(t, top - 1)))
        note("%s: skipped the lines above line %zu as titles", s->name, t->rows[top].line);
    if (parse_whole_number(wanted_name(s), &number) &&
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
    shape.has_hash_cells = s->options->header || (top + has_header < t->row_count &&
                                                  *cell_at(t, top + has_header, 0) == '#' &&
                                                  !is_comment(t, top + has_header));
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
