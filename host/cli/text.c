#include "text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "number.h"

enum { MOST_TITLES = 100, LONGEST_NUMBER = 1200 }; /* the longest double in full has 1,077 bytes */

enum { END_OF_FILE_MARK = 0x1A };

static const char byte_order_mark[] = "\xEF\xBB\xBF";
static const char no_break_space[] = "\xC2\xA0";
static const char separators[] = " \t,;";
static const char digits[] = "0123456789";

/* A short raw file may be free of control bytes by chance, but hardly of all but ASCII too. */
bool looks_like_text(const unsigned char *head, size_t size)
{
    bool has_line = false;
    bool is_ascii = true;
    for (size_t i = size >= 3 && memcmp(head, byte_order_mark, 3) == 0 ? 3 : 0; i < size; i++) {
        if (iscntrl(head[i]) && !isspace(head[i]) && head[i] != END_OF_FILE_MARK)
            return false;
        has_line |= head[i] == '\n' || head[i] == '\r';
        is_ascii &= head[i] < 0x80;
    }
    return has_line || is_ascii;
}

static _Noreturn void refuse(const text_reader *r, const char *text, const char *cause)
{
    die(EXIT_BAD_INPUT, "%s: line %" PRIu64 ": '%.60s%s' %s", r->stream->name, r->line_number, text,
        strlen(text) > 60 ? "..." : "", cause);
}

/* A line ends with LF, CRLF or CR. */
static bool read_line(text_reader *r)
{
    FILE *file = r->stream->file;
    size_t length = 0;
    int c = 0;
    r->line_number++;
    while ((c = getc_unlocked(file)) != EOF && c != '\n' && c != '\r') {
        if (c == '\0')
            die(EXIT_BAD_INPUT,
                "%s: line %" PRIu64 " has a zero byte, so this is not UTF-8 text. Save UTF-16 as "
                "UTF-8, unpack an archive, or give raw binary its --type",
                r->stream->name, r->line_number);
        if (length == LONGEST_LINE)
            die(EXIT_BAD_INPUT,
                "%s: line %" PRIu64 " is longer than %d bytes; put one number on each line",
                r->stream->name, r->line_number, LONGEST_LINE);
        r->line[length++] = (char)c;
    }
    r->line[length] = '\0';
    if (c == '\r' && (c = getc_unlocked(file)) != '\n')
        (void)ungetc(c, file);
    if (c == EOF)
        stream_check(r->stream);
    return c != EOF || length > 0;
}

static void blank_out(char *text, const char *unwanted)
{
    while ((text = strstr(text, unwanted)))
        memset(text, ' ', strlen(unwanted));
}

/* A spreadsheet writes its error values with a hash, and they must not pass for comments. */
static void cut_comment(const text_reader *r, char *line)
{
    char *hash = strchr(line, '#');
    if (!hash)
        return;
    const size_t capitals = strspn(hash + 1, "ABCDEFGHIJKLMNOPQRSTUVWXYZ/0");
    const char *rest = hash + 1 + capitals;
    const bool alone = rest[strspn(rest, " \t,;\"")] == '\0';
    if (capitals > 1 &&
        (*rest == '!' || *rest == '?' || (alone && hash[1] == 'N' && capitals <= 3)))
        refuse(r, line, "is a spreadsheet's error value; write nan for a missing number");
    if (hash > line && hash[-1] == '.')
        refuse(r, line,
               "is not a number; write inf or nan"); /* 1.#INF, from older Windows programs */
    *hash = '\0';
}

/* Takes off a comment, padding, empty columns to the right, and quotes. */
static char *content_of(text_reader *r)
{
    char *text = r->line;
    blank_out(text, byte_order_mark);
    blank_out(text, no_break_space);
    cut_comment(r, text);
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\f,;\"\x1A", text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t\f\"");
}

static bool is_integer_text(const char *text)
{
    text += *text == '+' || *text == '-';
    return *text != '\0' && text[strspn(text, digits)] == '\0';
}

/* How much of the text is a number, which may have Fortran's D for an exponent. */
static size_t scan_real(const char *text, sheaf_type type, number *value)
{
    char copy[LONGEST_NUMBER + 1];
    char *end = NULL;
    copy[0] = '\0';
    strncat(copy, text, LONGEST_NUMBER);
    char *exponent = copy + strspn(copy, "+-.0123456789");
    if (*exponent == 'D' || *exponent == 'd')
        *exponent = 'e';
    errno = 0;
    *value = type == SHEAF_F32   ? strtof(copy, &end)
             : type == SHEAF_F64 ? strtod(copy, &end)
                                 : strtold(copy, &end);
    return (size_t)(end - copy);
}

static bool is_all_numbers(const char *text)
{
    number ignored = 0;
    for (size_t length = 0; (length = scan_real(text, SHEAF_F64, &ignored)) > 0;) {
        text += length;
        if (*text == '\0')
            return true;
        if (!strchr(separators, *text))
            return false;
        text += strspn(text, " \t,;\"");
    }
    return false;
}

/* As in "12.5 sec" or "5,north". */
static bool is_number_and_one_word(const char *text)
{
    number ignored = 0;
    const char *rest = text + scan_real(text, SHEAF_F64, &ignored);
    const size_t gap = strspn(rest, separators);
    return !isalpha((unsigned char)*text) && rest > text &&
           (strcspn(rest, ",;\t") < gap || !strchr(rest + gap, ' '));
}

/* Words make a title. A number with a slip or a unit in it does not, so that it is never
 * dropped. */
static bool is_title(const char *text)
{
    size_t letters = 0;
    bool has_word = isalpha((unsigned char)*text) || text[strcspn(text, digits)] == '\0';
    for (const char *c = text; *c != '\0'; c++) {
        letters = isalpha((unsigned char)*c) ? letters + 1 : 0;
        has_word |= letters >= 3;
    }
    return has_word && !is_all_numbers(text) && !is_number_and_one_word(text);
}

static void end_titles(text_reader *r, bool found_number)
{
    if (!r->past_titles && r->titles > 0 && !found_number)
        die(EXIT_BAD_INPUT, "%s: line %" PRIu64 ": '%s' is not a number, and no number follows it",
            r->stream->name, r->first_title_line, r->first_title);
    if (!r->past_titles && r->titles > 0 && !r->quiet)
        note("%s: skipped %zu title line%s, from line %" PRIu64 ": '%s'", r->stream->name,
             r->titles, r->titles == 1 ? "" : "s", r->first_title_line, r->first_title);
    r->past_titles = true;
}

/* The next line that should be a number, or null. */
static const char *next_entry(text_reader *r)
{
    while (read_line(r)) {
        const char *text = content_of(r);
        if (*text == '\0')
            continue;
        if (r->past_titles || !is_title(text)) {
            end_titles(r, true);
            return text;
        }
        if (r->titles++ == 0) {
            r->first_title_line = r->line_number;
            (void)snprintf(r->first_title, sizeof r->first_title, "%.60s", text);
        }
        if (r->titles > MOST_TITLES)
            refuse(r, text, "is not a number, and nor are the 100 lines before it");
    }
    end_titles(r, false);
    return NULL;
}

sheaf_type text_survey(text_reader *r)
{
    for (const char *text = NULL; (text = next_entry(r));) {
        errno = 0;
        (void)strtoll(text, NULL, 10);
        if (!is_integer_text(text) || errno != 0)
            return SHEAF_F64;
        if (r->line_number % LONGEST_LINE == 0)
            progress(r->stream->name, r->line_number, 0);
    }
    return SHEAF_I64;
}

static _Noreturn void explain(const text_reader *r, const char *text, size_t good)
{
    const char *rest = text + good;
    const char *after = rest + strspn(rest, " \t,;\"");
    if (good > 0 && *rest == ',' && isdigit((unsigned char)rest[1]))
        refuse(r, text,
               "has a decimal comma, a thousands separator or a second column; write one number a "
               "line, with a point");
    if (after > rest && (good == 0 || is_all_numbers(after) || strpbrk(rest, "\t,;")))
        refuse(r, text, "has a second column; write one number a line");
    refuse(r, text, "is not a number");
}

static bool is_held_exactly(const char *integer, number value)
{
    char written[LONGEST_NUMBER];
    (void)snprintf(written, sizeof written, "%.0Lf", fabsl(value));
    return value == 0 || strcmp(written, integer + strspn(integer, "+-0")) == 0;
}

bool text_next(text_reader *r, sheaf_type type, conversion how, void *element)
{
    const char *text = next_entry(r);
    if (!text)
        return false;
    number value = 0;
    const size_t good = scan_real(text, type, &value);
    const bool overflows = errno == ERANGE && isinf(value);
    char cause[128];
    if (text[good] != '\0')
        explain(r, text, good);
    if (overflows || !number_store(value, type, how, element)) {
        (void)snprintf(cause, sizeof cause, "does not fit in %s", sheaf_type_name(type));
        refuse(r, text, cause);
    }
    if (type == SHEAF_F64 && how != MAY_ROUND && fabsl(value) >= 0x1p53L && is_integer_text(text) &&
        !is_held_exactly(text, value))
        refuse(r, text,
               "would be rounded, since not all the numbers are 64-bit integers; --type f64 allows "
               "that");
    return true;
}
