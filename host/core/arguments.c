#include "core/arguments.h"

#include <errno.h>
#include <fenv.h>
#include <inttypes.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "simd/float_mode.h"

/* strtod and snprintf depend on the thread's locale and on its floating-point environment,
 * including x87's. Both are saved here while the defaults are in use. */
typedef struct callers_settings {
    locale_t locale;
    fenv_t environment;
} callers_settings;

static callers_settings use_plain_numbers(void)
{
    callers_settings callers = {uselocale(newlocale(LC_ALL_MASK, "C", NULL))};
    fegetenv(&callers.environment);
    fesetenv(FE_DFL_ENV);
    return callers;
}

static void restore(callers_settings callers)
{
    freelocale(uselocale(callers.locale));
    fesetenv(&callers.environment);
}

static bool read_real(const char *text, double *value)
{
    char *end = NULL;
    const callers_settings callers = use_plain_numbers();
    *value = strtod(text, &end);
    const bool valid = end != text && *end == '\0' && isfinite(*value);
    restore(callers);
    return valid;
}

static bool read_whole(const char *text, uint64_t *value)
{
    if (text[strspn(text, "0123456789")] == '\0') {
        errno = 0;
        *value = strtoull(text, NULL, 10);
        return errno == 0;
    }
    double real = 0;
    const float_mode callers = float_mode_enter();
    const bool valid = read_real(text, &real) && real >= 0 && real < 0x1p64 &&
                       (double)(*value = (uint64_t)real) == real;
    float_mode_leave(callers);
    return valid;
}

real_text text_of_real(double value)
{
    real_text result;
    const callers_settings callers = use_plain_numbers();
    for (int digits = 15; digits <= 17; digits++) {
        (void)snprintf(result.text, sizeof result.text, "%.*g", digits, value);
        if (strtod(result.text, NULL) == value)
            break;
    }
    restore(callers);
    return result;
}

sheaf_status text_of_list(const char *key, const double *list, size_t count, const char *rest,
                          buffer *text)
{
    size_t size = strlen(key);
    TRY(buffer_append(text, 0, key, size));
    for (size_t i = 0; i < count; i++) {
        const real_text number = text_of_real(list[i]);
        TRY(buffer_append(text, size++, i == 0 ? "=" : ":", 1));
        TRY(buffer_append(text, size, number.text, strlen(number.text)));
        size += strlen(number.text);
        if (size > LONGEST_SPEC)
            return FAIL(SHEAF_ERR_ARGUMENT, "the list for %s takes more than %d bytes as text", key,
                        LONGEST_SPEC);
    }
    return buffer_append(text, size, rest, strlen(rest) + 1);
}

void list_append(char *list, size_t size, const char *item)
{
    const size_t length = strlen(list);
    (void)snprintf(list + length, size - length, "%s%s", length > 0 ? ", " : "", item);
}

sheaf_status spec_copy(const char *spec, char **copy)
{
    if (strnlen(spec, LONGEST_SPEC + 1) > LONGEST_SPEC)
        return FAIL(SHEAF_ERR_ARGUMENT, "the spec is longer than %d bytes", LONGEST_SPEC);
    *copy = allocate_text("%s", spec);
    return *copy ? SHEAF_OK : SHEAF_ERR_MEMORY;
}

char *trimmed(char *text)
{
    static const char space[] = " \t\r\n";
    text += strspn(text, space);
    for (size_t length = strlen(text); length > 0 && strchr(space, text[length - 1]); length--)
        text[length - 1] = '\0';
    return text;
}

static sheaf_status append(arguments *args, char *text)
{
    char *equals = strchr(text, '=');
    if (equals)
        *equals = '\0';
    const argument item = {equals ? trimmed(text) : NULL, trimmed(equals ? equals + 1 : text),
                           false};
    if (*item.value == '\0')
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: %s is empty", args->owner,
                    item.key ? item.key : "an argument");
    if (!item.key && args->count > 0)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: '%s' needs a name, as in name=%s", args->owner,
                    item.value, item.value);
    if (args->count == MOST_ARGUMENTS)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: more than %d arguments", args->owner, MOST_ARGUMENTS);
    args->items[args->count++] = item;
    return SHEAF_OK;
}

arguments arguments_split(const char *owner, char *text)
{
    arguments args = {.owner = owner};
    char *rest = text && *trimmed(text) != '\0' ? text : NULL;
    while (rest && args.status == SHEAF_OK)
        args.status = append(&args, strsep(&rest, ","));
    return args;
}

void arguments_name_first(arguments *args, const char *key)
{
    if (args->count > 0 && !args->items[0].key)
        args->items[0].key = key;
}

const char *argument_text(arguments *args, const char *key)
{
    const char *value = NULL;
    list_append(args->known, sizeof args->known, key);
    for (argument *item = args->items; item < args->items + args->count; item++) {
        if (!item->key || strcmp(item->key, key) != 0 || args->status != SHEAF_OK)
            continue;
        if (value)
            args->status = FAIL(SHEAF_ERR_ARGUMENT, "%s: %s is given twice", args->owner, key);
        item->used = true;
        value = item->value;
    }
    return args->status == SHEAF_OK ? value : NULL;
}

void argument_real(arguments *args, const char *key, double minimum, double limit, double *value)
{
    const char *text = argument_text(args, key);
    double real = 0;
    const float_mode callers = float_mode_enter();
    if (text && read_real(text, &real) && real >= minimum && real < limit)
        *value = real;
    else if (text)
        args->status =
            FAIL(SHEAF_ERR_ARGUMENT, "%s: %s must be a number from %s to below %s, not '%s'",
                 args->owner, key, text_of_real(minimum).text, text_of_real(limit).text, text);
    float_mode_leave(callers);
}

void argument_finite(arguments *args, const char *key, double *value)
{
    const char *text = argument_text(args, key);
    double real = 0;
    if (text && read_real(text, &real))
        *value = real;
    else if (text)
        args->status = FAIL(SHEAF_ERR_ARGUMENT, "%s: %s must be a finite number, not '%s'",
                            args->owner, key, text);
}

void argument_whole(arguments *args, const char *key, uint64_t minimum, uint64_t maximum,
                    uint64_t *value)
{
    const char *text = argument_text(args, key);
    uint64_t whole = 0;
    if (text && read_whole(text, &whole) && whole >= minimum && whole <= maximum)
        *value = whole;
    else if (text)
        args->status =
            FAIL(SHEAF_ERR_ARGUMENT,
                 "%s: %s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                 args->owner, key, minimum, maximum, text);
}

uint64_t argument_required_count(arguments *args, const char *key, uint64_t minimum,
                                 uint64_t maximum)
{
    uint64_t value = 0;
    arguments_name_first(args, key);
    argument_whole(args, key, minimum, maximum, &value);
    if (value == 0 && args->status == SHEAF_OK)
        args->status =
            FAIL(SHEAF_ERR_ARGUMENT, "%s: say how many, as in %s(101)", args->owner, args->owner);
    return value;
}

size_t argument_list(arguments *args, const char *key, buffer *list)
{
    const char *next = argument_text(args, key);
    size_t count = 0;
    const callers_settings callers = use_plain_numbers();
    for (; next && args->status == SHEAF_OK; count++) {
        char *end = NULL;
        const double value = strtod(next, &end);
        const char *after = end + strspn(end, " \t");
        args->status =
            end == next || isnan(value) || (*after != ':' && *after != '\0')
                ? FAIL(SHEAF_ERR_ARGUMENT,
                       "%s: %s must be numbers with colons between them, and '%.*s' is not one",
                       args->owner, key, (int)lesser(strcspn(next, ":"), 80), next)
                : buffer_append(list, count * sizeof value, &value, sizeof value);
        next = *after == ':' ? after + 1 : NULL;
    }
    restore(callers);
    return args->status == SHEAF_OK ? count : 0;
}

void argument_choice(arguments *args, const char *key, const char *const *choices, size_t *chosen)
{
    const char *text = argument_text(args, key);
    char list[128] = "";
    if (!text)
        return;
    for (size_t i = 0; choices[i]; i++) {
        if (strcmp(text, choices[i]) == 0) {
            *chosen = i;
            return;
        }
        list_append(list, sizeof list, choices[i]);
    }
    args->status = FAIL(SHEAF_ERR_ARGUMENT, "%s: %s must be one of %s, not '%s'", args->owner, key,
                        list, text);
}

sheaf_status arguments_finish(const arguments *args)
{
    TRY(args->status);
    for (const argument *item = args->items; item < args->items + args->count; item++)
        if (!item->used)
            return FAIL(SHEAF_ERR_ARGUMENT, "%s: unknown argument '%s'; it takes %s", args->owner,
                        item->key ? item->key : item->value, args->known);
    return SHEAF_OK;
}

sheaf_status require_range(const char *owner, const char *key, uint64_t value, uint64_t minimum,
                           uint64_t maximum)
{
    if (value >= minimum && value <= maximum)
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s: %s must be from %" PRIu64 " to %" PRIu64 ", not %" PRIu64,
                owner, key, minimum, maximum, value);
}

sheaf_status require_real_range(const char *owner, const char *key, double value, double minimum,
                                double limit)
{
    if (value >= minimum && value < limit)
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_ARGUMENT, "%s: %s must be from %s to below %s, not %s", owner, key,
                text_of_real(minimum).text, text_of_real(limit).text, text_of_real(value).text);
}
