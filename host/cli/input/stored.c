/* Flat arrays in files: those of .npy, and the temporary ones that sources are spooled to. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "formats.h"

static _Noreturn void refuse(const source *s, const char *what)
{
    die(EXIT_BAD_INPUT, "%s: %s: %s", s->name, what, strerror(errno));
}

size_t read_stored(const source *s, stream *from, size_t start, size_t element_size, const box *b,
                   void *to)
{
    const layout *l = &s->layout;
    const strides stored = dense_strides(l->rank, l->shape, l->fortran_order);
    const strides dense = dense_strides(b->rank, b->shape, l->fortran_order);
    const size_t first = start + (s->first_element + offset_of(b, &stored)) * element_size;
    const size_t size = count_of(b->rank, b->shape) * element_size;
    if (same_places(b, &stored, &dense)) {
        if (!from->pipe && fseeko(from->file, (off_t)first, SEEK_SET) != 0)
            refuse(s, "cannot seek");
        return stream_read(from, to, size);
    }

    /* The rows of the box may be too short to be worth a system call each. */
    char *mapped = mmap(NULL, (size_t)from->size, PROT_READ, MAP_PRIVATE, fileno(from->file), 0);
    if (mapped == MAP_FAILED)
        refuse(s, "cannot map it");
    copy_box(b, element_size, to, &dense, mapped + first, &stored);
    munmap(mapped, (size_t)from->size);
    return size;
}

typedef struct spool {
    stream elements, flags;
    bool has_missing;
} spool;

static void read_spool(source *s, const box *b, block *to)
{
    spool *files = s->state;
    to->count =
        read_stored(s, &files->elements, 0, s->stored.size, b, to->elements.bytes) / s->stored.size;
    if (files->has_missing)
        read_stored(s, &files->flags, 0, 1, b, block_flags(to, count_of(b->rank, b->shape)));
}

static void close_spool(source *s)
{
    spool *files = s->state;
    stream_close(&files->elements);
    stream_close(&files->flags);
}

static const reader spool_reader = {read_spool, close_spool, .is_flat = true};

/* Writes each run of the box's last axis where C order puts it. */
static void write_box(const source *s, stream *to, size_t size, const box *b, const void *elements)
{
    const strides in_file = dense_strides(s->layout.rank, s->layout.shape, false);
    const strides in_c_order = dense_strides(b->rank, b->shape, false);
    const strides as_read = dense_strides(b->rank, b->shape, s->layout.fortran_order);
    const size_t count = count_of(b->rank, b->shape);
    const size_t run = same_places(b, &in_file, &in_c_order) ? count : b->shape[b->rank - 1];
    char *ordered = zeroed(count, size);
    copy_box(b, size, ordered, &in_c_order, elements, &as_read);
    for (size_t done = 0; done < count; done += run) {
        size_t place = s->first_element;
        for (size_t axis = 0; axis < b->rank; axis++)
            place +=
                (b->start[axis] + done / in_c_order.of[axis] % b->shape[axis]) * in_file.of[axis];
        if (pwrite(fileno(to->file), ordered + done * size, run * size, (off_t)(place * size)) !=
            (ssize_t)(run * size))
            refuse(s, "cannot keep a temporary copy");
        to->size = (off_t)greater((size_t)to->size, (place + run) * size);
    }
    free(ordered);
}

void source_spool(source *s)
{
    spool *files = zeroed(1, sizeof *files);
    const size_t size = sheaf_type_size(s->type);
    block read = {0};
    tiling boxes;
    stream_open_temporary(&files->elements, s->name);
    stream_open_temporary(&files->flags, s->name);
    if (s->delivered > 0)
        source_reshape(s, s->delivered, 1, &(size_t){s->count - s->delivered});

    box b = whole_box(&s->layout);
    tiling_begin(&boxes, &s->layout, &b, CHUNK_VALUES, 0);
    while (source_read_next(s, &boxes, &b, &read)) {
        files->has_missing |= count_missing(&read) > 0;
        write_box(s, &files->elements, size, &b, read.elements.bytes);
        write_box(s, &files->flags, 1, &b, block_flags(&read, read.count));
    }
    block_free(&read);

    if (s->reader->close)
        s->reader->close(s);
    free(s->state);
    s->state = files;
    s->reader = &spool_reader;
    s->stored = dtype_of(s->type);
    s->is_sequential = s->is_swapped = s->layout.fortran_order = false;
    memset(s->layout.storage_chunk, 0, sizeof s->layout.storage_chunk);
    if (s->count == UNKNOWN_LENGTH)
        source_reshape(s, 0, 1, &s->delivered);
    s->count = s->delivered;
}
