#include "messages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>
#include <wctype.h>

static bool progress_shown;
static const char *unfinished_files[2];
static size_t unfinished_count;

/* The bytes of the first character, or 0 if they are not UTF-8. main sets the locale for this. */
static size_t decode(const char *text, size_t length, wchar_t *character)
{
    mbstate_t state = {0};
    *character = (unsigned char)*text;
    const size_t size = *character < 0x80 ? 1 : mbrtowc(character, text, length, &state);
    return size <= length && *character <= 0x10FFFF ? size : 0;
}

void put_escaped(FILE *to, const char *text, size_t length, bool json)
{
    for (const char *end = text + length; text < end;) {
        wchar_t character = 0;
        const size_t size = decode(text, (size_t)(end - text), &character);
        const bool is_control = size > 0 && iswcntrl((wint_t)character);
        if (json && size > 0 && (is_control || character == '"' || character == '\\')) {
            (void)fprintf(to, "\\u%04x", (unsigned)character);
            text += size;
        } else if (size == 0 || is_control) {
            (void)fprintf(to, json ? "\\\\x%02x" : "\\x%02x", (unsigned char)*text++);
        } else {
            text += fwrite(text, 1, size, to) == size ? size : (size_t)(end - text);
        }
    }
}

static void say(const char *format, va_list arguments)
{
    char text[8192];
    (void)vsnprintf(text, sizeof text, format, arguments);
    progress_clear();
    (void)fputs("sheaf: ", stderr);
    put_escaped(stderr, text, strlen(text), false);
    (void)fputc('\n', stderr);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
}

/* No handlers run: a driver may be in no state for them, and the system frees everything. */
void die(exit_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(format, arguments);
    va_end(arguments);
    while (unfinished_count > 0)
        unlink(unfinished_files[--unfinished_count]);
    _Exit((int)code);
}

void remove_on_failure(const char *path) { unfinished_files[unfinished_count++] = path; }
void keep_on_failure(void) { unfinished_count--; }

static exit_code code_for(sheaf_status status, exit_code otherwise)
{
    return status == SHEAF_ERR_DEVICE || status == SHEAF_ERR_UNSUPPORTED ? EXIT_DEVICE : otherwise;
}

void must_parse(sheaf_status status)
{
    if (status != SHEAF_OK)
        die(code_for(status, EXIT_USAGE), "%s", sheaf_last_error());
}

void must_work(sheaf_status status, const char *file)
{
    if (status != SHEAF_OK)
        die(code_for(status, EXIT_BAD_INPUT), "%s%s%s", file ? file : "", file ? ": " : "",
            sheaf_last_error());
}

void progress(const char *file, uint64_t done, uint64_t total)
{
    static double due;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    const double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;
    if (due == 0)
        due = now + 1;
    if (now < due || !isatty(STDERR_FILENO))
        return;
    due = now + 0.25;
    progress_clear();
    put_escaped(stderr, file, strlen(file), false);
    (void)fprintf(stderr, ": %" PRIu64 " values", done);
    if (total > 0)
        (void)fprintf(stderr, " (%.0f%%)", 100 * (double)done / (double)total);
    progress_shown = true;
}

void progress_clear(void)
{
    if (progress_shown)
        (void)fputs("\r\033[K", stderr);
    progress_shown = false;
}
