/* Text with one number a line, as people save it. */
#include <ctype.h>

#include "formats.h"

enum { LONGEST_LINE = 65536, BUFFER_BYTES = 4 * LONGEST_LINE, MOST_TITLES = 100 };
enum { LONGEST_PLAIN_LINE = 64 };

typedef struct text_reader {
    stream *stream;
    bool quiet; /* gives no note about titles */
    size_t line_number;
    size_t blanks_in_a_row;
    bool past_titles;
    size_t titles, first_title_line, last_title_length;
    char first_title[64];
    size_t stars_line; /* of the last title, if it may be a number that overflowed its field */
    bool has_worded_title;
    const char *next, *end;
    char buffer[BUFFER_BYTES];
    char line[LONGEST_LINE + 1];
} text_reader;

static const char no_break_space[] = "\xC2\xA0";
static const char separators[] = " \t,;";
static const char digits[] = "0123456789";

#define PICK_A_COLUMN "pick a column of a table with FILE:NAME or FILE:NUMBER"

static _Noreturn void refuse(const text_reader *r, const char *text, const char *cause)
{
    die(EXIT_BAD_INPUT, "%s: line %zu: '%.60s%s' %s", r->stream->name, r->line_number, text,
        strlen(text) > 60 ? "..." : "", cause);
}

/* Afterwards the buffer holds the longest line and its ending, or else all that is left. */
static void refill(text_reader *r)
{
    const size_t left = (size_t)(r->end - r->next);
    if (left >= LONGEST_LINE + 2 || feof(r->stream->file))
        return;
    r->next = memmove(r->buffer, r->next, left);
    r->end = r->buffer + left + stream_read(r->stream, r->buffer + left, BUFFER_BYTES - left);
}

/* A line ends with LF, CRLF or CR. */
static bool read_line(text_reader *r)
{
    size_t length = 0;
    refill(r);
    if (r->next == r->end)
        return false;
    r->line_number++;
    for (; r->next < r->end && *r->next != '\n' && *r->next != '\r'; r->next++) {
        if (*r->next == '\0')
            die(EXIT_BAD_INPUT,
                "%s: line %zu has a zero byte, so this is not UTF-8 text. Save UTF-16 as "
                "UTF-8, unpack an archive, or give raw binary its --type",
                r->stream->name, r->line_number);
        if (length == LONGEST_LINE)
            die(EXIT_BAD_INPUT, "%s: line %zu is longer than %d bytes; put one number on each line",
                r->stream->name, r->line_number, LONGEST_LINE);
        r->line[length++] = *r->next;
    }
    r->line[length] = '\0';
    r->next += r->end - r->next > 1 && memcmp(r->next, "\r\n", 2) == 0 ? 2 : r->next < r->end;
    return true;
}

/* Takes the next line only if it is a bare number, which needs no cleaning. Gives its length. */
static size_t take_plain_line(text_reader *r, const number_rules *rules, void *element)
{
    const char *newline =
        memchr(r->next, '\n', lesser((size_t)(r->end - r->next), LONGEST_PLAIN_LINE));
    if (!newline || newline == r->next || !r->past_titles)
        return 0;
    const size_t length = (size_t)(newline - r->next) - (newline[-1] == '\r');
    if (!parse_plain_number(r->next, length, rules, element))
        return 0;
    r->next = newline + 1;
    r->line_number++;
    return length;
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
    blank_out(text, BYTE_ORDER_MARK);
    blank_out(text, no_break_space);
    cut_comment(r, text);
    size_t length = strlen(text);
    while (length > 0 && strchr(" \t\f,;\"\x1A", text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " \t\f\"");
}

static bool is_all_numbers(const char *text)
{
    for (size_t length = 0; (length = number_length(text)) > 0;) {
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
    const char *rest = text + number_length(text);
    const size_t gap = strspn(rest, separators);
    return !isalpha((unsigned char)*text) && rest > text &&
           (strcspn(rest, ",;\t") < gap || !strchr(rest + gap, ' '));
}

/* Such as NA, or a lone dash or question mark. */
static bool stands_for_a_number(const char *text)
{
    double ignored = 0;
    return parse_number(text, strlen(text), &(number_rules){SHEAF_F64, MAY_ROUND}, &ignored) ==
               MISSING ||
           (strlen(text) <= 2 && text[strspn(text, "-.?")] == '\0');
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
    return has_word && !is_all_numbers(text) && !is_number_and_one_word(text) &&
           !stands_for_a_number(text);
}

static _Noreturn void refuse_titles(const text_reader *r)
{
    die(EXIT_BAD_INPUT, "%s: line %zu: '%s' is not a number, and no number follows it%s%s",
        r->stream->name, r->first_title_line, r->first_title,
        r->titles > MOST_TITLES ? " within 100 lines" : "",
        strpbrk(r->first_title, ",;\t") ? "; " PICK_A_COLUMN : "");
}

static bool is_underline(const text_reader *r, const char *text)
{
    return r->has_worded_title && strlen(text) == r->last_title_length &&
           text[strspn(text, "*-")] == '\0';
}

/* Stars are no number if they underline a title, or stand both above and below it. */
static void take_title(text_reader *r, const char *text)
{
    const bool is_stars = text[strspn(text, "*")] == '\0';
    if (r->titles++ == 0) {
        r->first_title_line = r->line_number;
        (void)snprintf(r->first_title, sizeof r->first_title, "%.60s", text);
    }
    const bool ends_banner = r->first_title[0] == '*' && r->has_worded_title;
    r->stars_line = is_stars && !ends_banner && !is_underline(r, text) ? r->line_number : 0;
    r->has_worded_title |= !is_stars;
    r->last_title_length = strlen(text);
    if (r->titles > MOST_TITLES)
        refuse_titles(r);
}

static void end_titles(text_reader *r)
{
    if (r->stars_line > 0)
        die(EXIT_BAD_INPUT,
            "%s: line %zu is stars, which Fortran prints for a number too wide for its field; "
            "write NA there, or put # before it",
            r->stream->name, r->stars_line);
    if (r->titles > 0 && !r->quiet)
        note("%s: skipped %zu title line%s, from line %zu: '%s'", r->stream->name, r->titles,
             r->titles == 1 ? "" : "s", r->first_title_line, r->first_title);
    r->past_titles = true;
}

/* The next line that should be a number, or null. */
static const char *next_entry(text_reader *r)
{
    while (read_line(r)) {
        const bool has_comment = strchr(r->line, '#') != NULL;
        /* pandas writes a missing value as an empty cell in quotes. */
        const char *text = strcmp(r->line, "\"\"") == 0 ? "NA" : content_of(r);
        if (*text == '\0') {
            r->blanks_in_a_row += !has_comment;
        } else if (!r->past_titles && (is_title(text) || is_underline(r, text))) {
            r->blanks_in_a_row = 0;
            take_title(r, text);
        } else {
            if (!r->past_titles)
                end_titles(r);
            return text;
        }
    }
    if (!r->past_titles && r->titles > 0)
        refuse_titles(r);
    return NULL;
}

static _Noreturn void explain(const text_reader *r, const char *text)
{
    const size_t good = number_length(text);
    const char *rest = text + good;
    const char *after = rest + strspn(rest, " \t,;\"");
    if (good > 0 && *rest == ',' && isdigit((unsigned char)rest[1]))
        refuse(r, text,
               "has a decimal comma, a thousands separator or a second column; write one number a "
               "line with a point, or " PICK_A_COLUMN);
    if (after > rest && (good == 0 || is_all_numbers(after) || strpbrk(rest, "\t,;")))
        refuse(r, text, "has a second column; write one number a line, or " PICK_A_COLUMN);
    refuse(r, text, strpbrk(text, "\t,;") ? "is not a number; " PICK_A_COLUMN : "is not a number");
}

/* False at the end. */
static bool read_entry(text_reader *r, const number_rules *rules, void *element, bool *is_missing)
{
    const char *text = next_entry(r);
    if (!text)
        return false;
    const parse_result result = parse_number(text, strlen(text), rules, element);
    if (result == NOT_A_NUMBER)
        explain(r, text);
    if (result != PARSED && result != MISSING)
        refuse(r, text, cause_of(result, rules->type).text);
    *is_missing = result == MISSING;
    return true;
}

/* The fingerprint is a sum, so those of several files add up. */
static void count_blanks(source *s, text_reader *r, size_t position, bool are_inner)
{
    const uint64_t scrambled = (s->earlier_values + position + 1) * 0x9E3779B97F4A7C15;
    s->blank_lines.all += r->blanks_in_a_row;
    if (are_inner) {
        s->blank_lines.inner += r->blanks_in_a_row;
        s->blank_lines.fingerprint +=
            r->blanks_in_a_row * (scrambled ^ scrambled >> 29) * scrambled;
    }
    r->blanks_in_a_row = 0;
}

static void read_text(source *s, const box *b, block *to)
{
    text_reader *r = s->state;
    const number_rules rules = rules_of(s);
    const size_t wanted = count_of(b->rank, b->shape);
    size_t count = 0;
    for (; count < wanted; count++) {
        void *element = (char *)to->elements.bytes + count * s->stored.size;
        bool is_missing = false;
        if (take_plain_line(r, &rules, element) > 0)
            continue;
        const bool found = read_entry(r, &rules, element, &is_missing);
        count_blanks(s, r, s->delivered + count, found);
        if (!found)
            break;
        if (is_missing)
            block_flags(to, wanted)[count] = 0;
    }
    to->count = count;
}

static void start(text_reader *r, stream *from, bool will_rewind, bool quiet)
{
    stream_rewind(from, !will_rewind);
    memset(r, 0, offsetof(text_reader, buffer));
    r->stream = from;
    r->quiet = quiet;
    r->next = r->end = r->buffer;
}

static sheaf_type find_type(source *s, text_reader *r)
{
    static const number_rules as_integer = {SHEAF_I64, EXACTLY};
    type_survey survey = survey_for(s);
    while (!survey_is_settled(&survey)) {
        int64_t integer = 0;
        const char *text = r->next;
        size_t length = take_plain_line(r, &as_integer, &integer);
        if (length > 0 && integer < 1LL << 53 && integer > -(1LL << 53))
            continue;
        if (length == 0 && !(text = next_entry(r)))
            break;
        survey_take(&survey, text, length > 0 ? length : strlen(text));
        progress(s->name, r->line_number, 0);
    }
    return survey_type(&survey);
}

void open_text(source *s)
{
    static const reader plain_text_reader = {read_text, .is_flat = true, .is_text = true};
    text_reader *r = s->state = zeroed(1, sizeof *r);
    s->reader = &plain_text_reader;
    s->layout = (layout){1, {UNKNOWN_LENGTH}};
    s->is_sequential = true;
    start(r, &s->stream, true, s->quiet);
    if (s->type)
        (void)next_entry(r); /* for the note about titles */
    else
        s->type = find_type(s, r);
    start(r, &s->stream, false, true);
}
