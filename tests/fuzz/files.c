/* The command's reader of one FORMAT, on a file that holds the input, whose last byte chooses the
 * options. This stands in for messages.c and allocate.c, so that a refusal ends only the one run.
 */
#include <omp.h>
#include <setjmp.h>
#include <stdarg.h>
#include <sys/mman.h>
#include <unistd.h>

#include "fuzz.h"
#include "input/formats.h"
#include "input/nc.h"

static jmp_buf refused;
static void *blocks[1024]; /* the argument comes first, and then its source */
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

static void *kept(void *block)
{
    const size_t place = block_count++;
    EXPECT(block && place < sizeof blocks / sizeof *blocks);
    return blocks[place] = block;
}

void *resized(void *block, size_t size)
{
    for (size_t i = 0; block && i < block_count; i++)
        if (blocks[i] == block)
            return blocks[i] = realloc(block, greater(size, 1));
    return kept(malloc(greater(size, 1)));
}

char *formatted(const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    EXPECT(vasprintf(&text, format, arguments) >= 0);
    va_end(arguments);
    return kept(text);
}

void *zeroed(size_t count, size_t size) { return kept(calloc(greater(count, 1), size)); }
void progress(const char *file, uint64_t done, uint64_t total) {}
void free_later(void *block) {}

void open_netcdf(source *s)
{
    stream_rewind(&s->stream, true);
    (void)is_whole_classic_file(&s->stream);
    die(EXIT_BAD_INPUT, "libnetcdf would take it from here");
}

static bool is_format(const char *name) { return strcmp(FORMAT, name) == 0; }

static options options_for(unsigned choice)
{
    static const char *const columns[] = {"a", "1", "2"};
    const sheaf_type usual = is_format("raw") ? SHEAF_I32 : 0;
    return (options){.type = is_number(choice % 13) ? choice % 13 : usual,
                     .var = is_format("csv") ? columns[choice % 3] : NULL,
                     .fill = choice % 5 == 0 ? "1" : NULL,
                     .header = choice % 17 == 0 ? "2" : NULL,
                     .header_line = choice % 17 == 0 ? 2 : 0,
                     .big_endian = choice & 16,
                     .skip_nan = choice & 32,
                     .decimal_comma = choice % 7 == 0};
}

static void read_file(const char *path, const options *o, unsigned choice)
{
    const role role = is_format("raw") ? ROLE_VALUES : choice >> 6;
    const char *column = role != ROLE_VALUES && o->var ? o->var : NULL;
    const char *argument = formatted("%s%s%s", path, column ? ":" : "", column ? column : "");
    source *s = source_open(argument, o, role, false);
    block read = {0};
    tiling boxes;
    if (role == ROLE_SECOND && choice % 8 == 0)
        source_spool(s);
    s->delivered = 0;
    box b = whole_box(&s->layout);
    tiling_begin(&boxes, &s->layout, &b, 61, 0);
    while (source_read_next(s, &boxes, &b, &read))
        EXPECT(count_missing(&read) <= read.count);
    EXPECT(s->count == UNKNOWN_LENGTH || s->delivered == s->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char path[32];
    if (size < 2)
        return 0;
    const char *prefix = is_format("npy") ? NPY_MAGIC : is_format("classic") ? "CDF" : "";
    const options o = options_for(data[size - 1]);
    const int file = memfd_create("input", 0);
    EXPECT(write(file, prefix, strlen(prefix)) >= 0 && write(file, data, size - 1) > 0);
    (void)snprintf(path, sizeof path, "/dev/fd/%d", file);
    omp_set_num_threads(3);
    omp_set_max_active_levels(0); /* One thread parses all three stretches, so runs repeat. */
    if (setjmp(refused) == 0)
        read_file(path, &o, data[size - 1]);
    source_close(blocks[1]);
    while (block_count > 0)
        free(blocks[--block_count]);
    close(file);
    return 0;
}
