#include "source.h"

#include <limits.h>
#include <sys/stat.h>

#include "formats.h"

static bool is_file(const char *argument, size_t length)
{
    char path[PATH_MAX];
    struct stat status;
    if (length >= sizeof path)
        return false;
    *(char *)mempcpy(path, argument, length) = '\0';
    return strcmp(path, "-") == 0 || (stat(path, &status) == 0 && !S_ISDIR(status.st_mode));
}

size_t path_length(const char *argument)
{
    const size_t whole = strlen(argument);
    for (size_t length = whole; length > 0; length--)
        if ((length == whole || argument[length] == ':') && is_file(argument, length))
            return length;
    return whole;
}

static void take_names(source *s, const char *argument)
{
    const size_t length = path_length(argument);
    const char *usual = s->role == ROLE_VALUES ? s->options->var : NULL;
    const char *variable = argument[length] == ':' ? argument + length + 1 : usual;
    s->path = formatted("%.*s", (int)length, argument);
    s->variable = variable ? formatted("%s", variable) : NULL;
    s->name = formatted("%s%s%s", strcmp(s->path, "-") == 0 ? "standard input" : s->path,
                        variable ? ":" : "", variable ? variable : "");
}

source *source_open(const char *argument, const options *o, role role, bool quiet)
{
    source *s = zeroed(1, sizeof *s);
    s->options = o;
    s->role = role;
    s->quiet = quiet;
    if (role == ROLE_MASK) {
        s->type = SHEAF_U8;
        s->how = TO_FLAG;
    } else if (role == ROLE_VALUES) {
        s->type = o->type;
        s->how = o->type ? MAY_ROUND : EXACTLY;
    } else {
        s->how = role == ROLE_SECOND && o->type == SHEAF_F64 ? MAY_ROUND : EXACTLY;
    }
    take_names(s, argument);
    stream_open(&s->stream, s->path);
    open_format(s);
    s->count = count_of(s->layout.rank, s->layout.shape);
    if (!s->type)
        s->type = natural_type(s->stored);
    return s;
}

void source_close(source *s)
{
    if (s->reader && s->reader->close)
        s->reader->close(s);
    stream_close(&s->stream);
    block_free(&s->unconverted);
    free(s->state);
    free(s->path);
    free(s->variable);
    free(s->name);
    free(s);
}

number_rules rules_of(const source *s)
{
    if (s->how == TO_FLAG)
        return (number_rules){SHEAF_F64, MAY_ROUND};
    return (number_rules){s->type, s->how, survey_for(s).nan_is_missing};
}

type_survey survey_for(const source *s)
{
    return (type_survey){s->options->skip_nan && s->role != ROLE_KEYS};
}

/* The fill value is rounded as the file's own were, so -999.9 finds them in f32 too. */
static void mark_fill(const source *s, block *b)
{
    const char *fill = s->options->fill;
    const dtype d = s->stored;
    const number_rules rules = {type_of(d) ? type_of(d) : SHEAF_F64, MAY_ROUND};
    uint64_t element = 0;
    if (parse_number(fill, strlen(fill), &rules, &element) == PARSED)
        mark_missing(b, d, IF_EQUAL, number_load(dtype_of(rules.type), &element));
}

static void convert(source *s, block *to)
{
    block *from = &s->unconverted;
    void *elements = reserve(&to->elements, from->count * sheaf_type_size(s->type));
    const size_t good = convert_block(from, s->stored, s->type, s->how, elements);
    if (good < from->count)
        die(EXIT_BAD_INPUT, "%s: element %zu is %.21Lg, which %s cannot hold%s", s->name,
            s->delivered + good,
            number_load(s->stored, (char *)from->elements.bytes + good * s->stored.size),
            sheaf_type_name(s->type),
            s->how == MAY_ROUND ? ""
            : s->stored.kind == 'u' && s->type == SHEAF_I64
                ? "; --type u64 holds it, and --type f64 allows rounding"
                : "; --type f64 allows rounding");
    const buffer spare = to->flags;
    to->count = from->count;
    to->flags = from->flags;
    to->has_flags = from->has_flags;
    from->flags = spare;
}

void source_read(source *s, const box *b, block *to)
{
    if (s->reader->is_text)
        s->stored = s->type == SHEAF_STRING ? dtype_of(SHEAF_I64) : dtype_of(rules_of(s).type);
    const dtype wanted = dtype_of(s->type);
    const bool converts =
        s->type != SHEAF_STRING &&
        (s->how == TO_FLAG || s->stored.kind != wanted.kind || s->stored.size != wanted.size);
    block *read = converts ? &s->unconverted : to;
    reserve(&read->elements, (count_of(b->rank, b->shape) + 1) * s->stored.size);
    read->has_flags = false;
    s->reader->read(s, b, read);
    if (s->is_swapped)
        swap_bytes(read, s->stored.size);
    if (s->role == ROLE_VALUES && s->options->fill)
        mark_fill(s, read);
    if (converts)
        convert(s, to);
    s->delivered += to->count;
}

bool source_read_next(source *s, tiling *boxes, box *b, block *to)
{
    if (!tiling_next(boxes, b))
        return false;
    source_read(s, b, to);
    if (to->count < count_of(b->rank, b->shape)) {
        b->shape[0] = to->count;
        boxes->is_done = true;
    }
    return to->count > 0;
}

coordinates source_coordinates(const source *s, size_t axis)
{
    return s->reader->coordinates ? s->reader->coordinates(s, axis) : (coordinates){NULL};
}

void source_reshape(source *s, size_t first, size_t rank, const size_t *shape)
{
    layout reshaped = {rank};
    memcpy(reshaped.shape, shape, rank * sizeof *shape);
    s->layout = reshaped;
    s->first_element = first;
}
