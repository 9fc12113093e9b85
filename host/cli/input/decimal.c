#include "decimal.h"

#include <errno.h>
#include <math.h>

#include "charconv.h"

enum { LONGEST_NUMBER = 1200 }; /* the longest double in full has 1,077 bytes */

static const char digits[] = "0123456789";

static bool is_integer_text(const char *text, size_t length)
{
    size_t i = length > 1 && (*text == '+' || *text == '-');
    while (i < length && text[i] >= '0' && text[i] <= '9')
        i++;
    return i == length;
}

/* "Na" is not among them, since it is sodium. */
static bool means_missing(const char *text, size_t length)
{
    static const char *const words[] = {"", "NA", "N/A", "n/a", "<NA>", "NULL", "null", "None"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (strlen(words[i]) == length && memcmp(text, words[i], length) == 0)
            return true;
    return false;
}

/* Fortran writes D for an exponent, and leaves the letter out before three digits: 2.500-103. Gives
 * the number of bytes put in. */
static size_t restore_exponent(char *text)
{
    char *end = text + (*text == '+' || *text == '-');
    end += strspn(end, digits);
    const size_t decimals = *end == '.' ? strspn(++end, digits) : 0;
    end += decimals;
    if (*end == 'D' || *end == 'd')
        *end = 'e';
    if (decimals < 2 || (*end != '+' && *end != '-') || end[1] == '0' ||
        strspn(end + 1, digits) != 3)
        return 0;
    memmove(end + 1, end, strlen(end) + 1);
    *end = 'e';
    return 1;
}

/* Gives how much of the text is a number, and sets errno as strtod does. */
static size_t scan(const char *text, size_t length, sheaf_type type, number *value)
{
    char copy[LONGEST_NUMBER + 2];
    char *end = NULL;
    *(char *)mempcpy(copy, text, lesser(length, LONGEST_NUMBER)) = '\0';
    const size_t inserted = restore_exponent(copy);
    errno = 0;
    *value = type == SHEAF_F32   ? strtof(copy, &end)
             : type == SHEAF_F64 ? strtod(copy, &end)
                                 : strtold(copy, &end);
    return (size_t)(end - copy) - inserted;
}

size_t number_length(const char *text)
{
    number ignored = 0;
    return scan(text, strnlen(text, LONGEST_NUMBER), SHEAF_F64, &ignored);
}

static bool may_have_rounded(const char *text, size_t length, const number_rules *rules,
                             const void *element)
{
    return rules->type == SHEAF_F64 && rules->how == EXACTLY &&
           fabs(*(const double *)element) >= 0x1p53 && is_integer_text(text, length);
}

static bool is_held_exactly(const char *integer, size_t length, number value)
{
    char written[LONGEST_NUMBER];
    const size_t size = (size_t)snprintf(written, sizeof written, "%.0Lf", fabsl(value));
    const size_t padding = strspn(integer, "+-0");
    return size == length - padding && memcmp(written, integer + padding, size) == 0;
}

bool parse_plain_number(const char *text, size_t length, const number_rules *rules, void *element)
{
    return from_chars(text, length, rules->type, element) &&
           !may_have_rounded(text, length, rules, element);
}

parse_result parse_number(const char *text, size_t length, const number_rules *rules, void *element)
{
    number value = 0;
    if (parse_plain_number(text, length, rules, element))
        return PARSED;
    if (means_missing(text, length))
        return MISSING;
    if (scan(text, length, rules->type, &value) != length)
        return NOT_A_NUMBER;
    if (isnan(value) && rules->nan_is_missing && !is_float(rules->type))
        return MISSING;
    if ((errno == ERANGE && isinf(value)) || !number_store(value, rules->type, rules->how, element))
        return TOO_LARGE;
    return may_have_rounded(text, length, rules, element) && !is_held_exactly(text, length, value)
               ? ROUNDED
               : PARSED;
}

cause_text cause_of(parse_result result, sheaf_type type)
{
    cause_text t = {"is not a number"};
    if (result == ROUNDED)
        return (cause_text){"would be rounded, since not all the numbers are 64-bit integers; "
                            "--type f64 allows that"};
    if (result == TOO_LARGE)
        (void)snprintf(t.text, sizeof t.text, "does not fit in %s", sheaf_type_name(type));
    return t;
}

bool parse_whole_number(const char *text, size_t *value)
{
    return text[strspn(text, digits)] == '\0' && from_chars(text, strlen(text), SHEAF_I64, value);
}

static bool prints_as(const char *text, size_t length, sheaf_type type, const void *element)
{
    const number_text printed = text_of(type, element);
    return strlen(printed.text) == length && memcmp(printed.text, text, length) == 0;
}

void survey_take(type_survey *s, const char *text, size_t length)
{
    static const number_rules as_integer = {SHEAF_I64, EXACTLY};
    static const number_rules as_real = {SHEAF_F64, MAY_ROUND};
    int64_t integer = 0;
    double real = 0;
    if (from_chars(text, length, SHEAF_I64, &integer) ||
        (is_integer_text(text, length) &&
         parse_number(text, length, &as_integer, &integer) == PARSED)) {
        s->has_wide_integer |= (number)(double)integer != (number)integer;
        s->has_string |= s->may_be_strings && !prints_as(text, length, SHEAF_I64, &integer);
        return;
    }
    const parse_result result = parse_number(text, length, &as_real, &real);
    if (result == MISSING && !s->may_be_strings)
        return;
    s->has_nan |= isnan(real) != 0;
    s->has_real |= !isnan(real);
    s->has_string |=
        s->may_be_strings && (result != PARSED || !prints_as(text, length, SHEAF_F64, &real));
}

void survey_merge(type_survey *s, const type_survey *other)
{
    s->has_real |= other->has_real;
    s->has_nan |= other->has_nan;
    s->has_wide_integer |= other->has_wide_integer;
    s->has_string |= other->has_string;
}

bool survey_is_settled(const type_survey *s)
{
    return s->may_be_strings ? s->has_string : s->has_real || (s->has_nan && !s->nan_is_missing);
}

/* Integers beside a NaN stay f64 as long as that holds them, so that saved states keep their type.
 */
sheaf_type survey_type(const type_survey *s)
{
    const bool needs_float =
        s->has_real || (s->has_nan && !(s->nan_is_missing && s->has_wide_integer));
    if (s->has_string || (s->may_be_strings && needs_float && s->has_wide_integer))
        return SHEAF_STRING;
    return needs_float ? SHEAF_F64 : SHEAF_I64;
}
