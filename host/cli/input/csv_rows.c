#include "csv_rows.h"

#include <stdarg.h>

enum { LONGEST_CELL = 1 << 24 };

/* Strictness keeps an unclosed quote from swallowing the rows below it. */
enum { LENIENT = CSV_REPALL_NL | CSV_STRICT_FINI, STRICT = LENIENT | CSV_STRICT };

__attribute__((format(printf, 2, 3))) static void fail(row_parser *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (p->rows.fault[0] == '\0')
        (void)vsnprintf(p->rows.fault, sizeof p->rows.fault, format, arguments);
    va_end(arguments);
}

/* It is told at the end of the row, since a wrong number of cells would be the better cause. */
static void refuse_cell(row_parser *p, const char *text, size_t length, const char *cause)
{
    (void)snprintf(p->cell_fault, sizeof p->cell_fault, "'%.*s%s' %s", (int)lesser(length, 60),
                   text, length > 60 ? "..." : "", cause);
}

static bool is_text(const char *text, size_t length, const char *word)
{
    return length == strlen(word) && strncasecmp(text, word, length) == 0;
}

static void take_key(row_parser *p, const char *text, size_t length)
{
    p->is_present = length > 0 && !(length == 2 && memcmp(text, "NA", 2) == 0);
    p->key_length = p->is_present ? length : 0;
    if (length > SHEAF_MAX_RECORD_SIZE)
        refuse_cell(p, text, length, "is longer than the 65536 bytes that a key may have");
    else if (p->is_present && p->task->rules.type)
        memcpy(reserve(&p->key, length), text, length);
    else if (p->is_present)
        survey_take(&p->rows.survey, text, length);
}

static void take_number(row_parser *p, const char *text, size_t length)
{
    const number_rules *rules = &p->task->rules;
    if (is_text(text, length, "true") || is_text(text, length, "false")) {
        text = length == 4 ? "1" : "0";
        length = 1;
    }
    if (!rules->type) {
        survey_take(&p->rows.survey, text, length);
        return;
    }
    const parse_result result = parse_number(text, length, rules, &p->element);
    p->is_present = result == PARSED;
    if (result == NOT_A_NUMBER && memchr(text, ',', length) && *text >= '+' && *text <= '9')
        refuse_cell(p, text, length,
                    "has a decimal comma, which needs --decimal-comma, or a thousands separator");
    else if (result != PARSED && result != MISSING)
        refuse_cell(p, text, length, cause_of(result, rules->type).text);
}

/* A spreadsheet may pad a number within its quotes, and with no-break spaces. */
static void take_padded_number(row_parser *p, char *text, size_t length)
{
    for (char *space = text;
         (space = memmem(space, length - (size_t)(space - text), "\xC2\xA0", 2));)
        memset(space, ' ', 2);
    while (length > 0 && text[length - 1] == ' ')
        length--;
    for (; length > 0 && *text == ' '; length--)
        text++;
    char *comma = p->task->decimal_comma ? memchr(text, ',', length) : NULL;
    if (p->task->decimal_comma && memchr(text, '.', length)) {
        refuse_cell(p, text, length, "has a point, though --decimal-comma is given");
        return;
    }
    if (comma)
        *comma = '.';
    take_number(p, text, length);
}

static void take_cell(void *bytes, size_t length, void *state)
{
    row_parser *p = state;
    const csv_task *task = p->task;
    char *text = length > 0 ? bytes : (char[]){""};
    const size_t column = p->cells++;
    if (column == 0)
        p->begins_with_hash = *text == '#';
    p->has_extra_cell |= column >= task->shape.header_width && length > 0;
    if (p->has_quotes && p->rows.fault[0] == '\0')
        for (size_t i = 0; i < length; i++)
            p->rows.lines += text[i] == '\n';
    if (column != task->shape.column)
        return;
    if (task->rules.type == SHEAF_STRING || task->survey.may_be_strings)
        take_key(p, text, length);
    else if (!task->decimal_comma && parse_plain_number(text, length, &task->rules, &p->element))
        p->is_present = true;
    else
        take_padded_number(p, text, length);
}

static void keep_row(row_parser *p)
{
    block *column = &p->rows.column;
    const size_t row = column->count++;
    char *elements = reserve(&column->elements, (row + 2) * sizeof(uint64_t));
    ((uint8_t *)reserve(&column->flags, row + 1))[row] = p->is_present;
    if (p->task->rules.type != SHEAF_STRING) {
        memcpy(elements + row * p->element_size, &p->element, sizeof p->element);
        return;
    }
    size_t *offsets = (size_t *)elements;
    offsets[row + 1] = offsets[row] + p->key_length;
    char *text = reserve(&column->text, offsets[row + 1]);
    memcpy(text + offsets[row], reserve(&p->key, 0), p->key_length);
}

static void check_row(row_parser *p)
{
    const csv_shape *shape = &p->task->shape;
    const size_t expected = p->has_extra_cell ? shape->header_width : shape->row_width;
    if (p->begins_with_hash && !shape->has_hash_cells && shape->column > 0)
        fail(p, "it begins with #, and may be a comment or a row; take it out, or give --header to "
                "keep it");
    else if (p->cells > expected)
        fail(p,
             "it has %zu cells, and not %zu; is there a decimal comma, a column with no name, or a "
             "separator outside "
             "quotes?",
             p->cells, expected);
    else if (p->cells < expected)
        fail(p, "it has %zu cell%s, and not %zu; is it cut short?", p->cells,
             p->cells == 1 ? "" : "s", expected);
    else if (p->cell_fault[0] != '\0')
        fail(p, "%s", p->cell_fault);
}

static void forget_row(row_parser *p)
{
    p->cells = p->key_length = p->element = 0;
    p->begins_with_hash = p->has_extra_cell = p->is_present = false;
    p->cell_fault[0] = '\0';
}

/* Blank lines and comments are skipped, except that in a table of one column a blank line is an
 * empty cell. */
static void end_row(int terminator, void *state)
{
    row_parser *p = state;
    const bool ends_crlf = p->cells == 0 && terminator == '\n' && p->follows_cr;
    const bool is_skipped = p->task->shape.row_width > 1 && p->cells <= (size_t)p->begins_with_hash;
    p->follows_cr = terminator == '\r';
    if (ends_crlf)
        return;
    if (!is_skipped && p->cells > 0)
        check_row(p);
    if (p->rows.fault[0] == '\0') {
        p->rows.lines++;
        if (!is_skipped && p->task->rules.type)
            keep_row(p);
    }
    forget_row(p);
}

void clear_rows(row_parser *p)
{
    p->rows = (csv_rows){p->rows.column, p->task->survey};
    p->rows.column.count = 0;
    p->rows.column.has_flags = true;
    *(size_t *)reserve(&p->rows.column.elements, sizeof(size_t)) = 0;
}

void row_parser_begin(row_parser *p, const csv_task *task)
{
    *p = (row_parser){.task = task, .element_size = sheaf_type_size(task->rules.type)};
    row_parser_reset(p);
}

void row_parser_reset(row_parser *p)
{
    csv_free(&p->csv);
    csv_init(&p->csv, STRICT);
    csv_set_delim(&p->csv, p->task->shape.separator);
    csv_set_blk_size(&p->csv, 1 << 16);
    p->follows_cr = false;
    forget_row(p);
    clear_rows(p);
}

void row_parser_free(row_parser *p)
{
    csv_free(&p->csv);
    block_free(&p->rows.column);
    free(p->key.bytes);
}

void parse_rows(row_parser *p, const char *bytes, size_t size)
{
    p->has_quotes = is_within_quotes(p) || memchr(bytes, '"', size);
    size_t done = csv_parse(&p->csv, bytes, size, take_cell, end_row, p);
    /* A quote within an unquoted cell, as in 5'10", is only a character. */
    while (done < size && bytes[done] == '"' && !is_within_quotes(p)) {
        csv_set_opts(&p->csv, LENIENT);
        csv_parse(&p->csv, bytes + done++, 1, take_cell, end_row, p);
        csv_set_opts(&p->csv, STRICT);
        done += csv_parse(&p->csv, bytes + done, size - done, take_cell, end_row, p);
    }
    if (done < size)
        fail(p, "a quoted cell has no closing quote, or has a quote within it that is not doubled");
    if (csv_get_buffer_size(&p->csv) > LONGEST_CELL)
        fail(p, "a cell is longer than 16 MiB; is a closing quote missing?");
}

void parse_last_row(row_parser *p)
{
    if (csv_fini(&p->csv, take_cell, end_row, p) != 0)
        fail(p, "a quoted cell has no closing quote; is the file cut short?");
}
