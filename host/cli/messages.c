#include "messages.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static bool progress_shown;

static void put_visibly(const char *text)
{
    for (const unsigned char *c = (const unsigned char *)text; *c != '\0'; c++) {
        const bool c1_control = c[0] == 0xC2 && c[1] >= 0x80 && c[1] < 0xA0;
        if (*c < ' ' || *c == 0x7F || c1_control)
            (void)fprintf(stderr, "\\x%02x", c1_control ? *++c : *c);
        else
            (void)fputc(*c, stderr);
    }
}

static void say(const char *format, va_list arguments)
{
    char text[8192];
    (void)vsnprintf(text, sizeof text, format, arguments);
    progress_clear();
    (void)fputs("sheaf: ", stderr);
    put_visibly(text);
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
    _Exit((int)code);
}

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

static void *present(void *block)
{
    if (!block)
        die(EXIT_BAD_INPUT, "out of memory");
    return block;
}

void *zeroed(size_t count, size_t size) { return present(calloc(count ? count : 1, size)); }
void *resized(void *block, size_t size) { return present(realloc(block, size ? size : 1)); }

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
    put_visibly(file);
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
