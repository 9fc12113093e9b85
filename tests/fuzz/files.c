/* The command's readers, on a file of PREFIX and then the input, whose last byte chooses the
 * options. This stands in for messages.c, so that a refusal ends only the one run. */
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "cli/source.h"
#include "fuzz.h"

static jmp_buf refused;
static void *blocks[4]; /* the source comes first */
static size_t block_count;

static void format_message(const char *format, va_list arguments)
{
    char text[512];
    EXPECT(vsnprintf(text, sizeof text, format, arguments) > 0);
}

void note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_message(format, arguments);
    va_end(arguments);
}

void die(exit_code code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_message(format, arguments);
    va_end(arguments);
    longjmp(refused, 1);
}

void *zeroed(size_t count, size_t size) { return blocks[block_count++] = calloc(count, size); }
void progress(const char *file, uint64_t done, uint64_t total) {}
void free_later(void *block) {}

static void read_file(const char *path, unsigned choice)
{
    source *s = source_open(path, (declared){is_number(choice % 13) ? choice % 13 : 0});
    const bool transposes = s->format == FORMAT_NPY && choice / 13 % 2;
    uint64_t elements[64];
    while ((transposes ? source_read_transposed : source_read)(s, s->type, elements, 64) == 64)
        continue;
    EXPECT(s->format != FORMAT_NPY || s->delivered == s->layout.count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    if (size < 2)
        return 0;
    const int file = memfd_create("input", 0);
    EXPECT(write(file, PREFIX, strlen(PREFIX)) >= 0 && write(file, data, size - 1) > 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", file);
    if (setjmp(refused) == 0)
        read_file(path, data[size - 1]);
    source_close(blocks[0]);
    while (block_count > 0)
        free(blocks[--block_count]);
    close(file);
    return 0;
}
