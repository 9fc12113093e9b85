/* Reads the capsules of Arrow's C interface and of DLPack. The structs follow the layouts that
 * those standards fix. */
#include "extension.h"

typedef struct arrow_schema {
    const char *format, *name, *metadata;
    int64_t flags, child_count;
    struct arrow_schema **children, *dictionary;
    void (*release)(struct arrow_schema *);
    void *own;
} arrow_schema;

typedef struct arrow_array {
    int64_t length, null_count, offset, buffer_count, child_count;
    const void **buffers;
    struct arrow_array **children, *dictionary;
    void (*release)(struct arrow_array *);
    void *own;
} arrow_array;

typedef struct arrow_stream {
    int (*get_schema)(struct arrow_stream *, arrow_schema *);
    int (*get_next)(struct arrow_stream *, arrow_array *);
    const char *(*get_last_error)(struct arrow_stream *);
    void (*release)(struct arrow_stream *);
    void *own;
} arrow_stream;

typedef struct dlpack_tensor {
    char *data;
    int32_t device_type, device, rank;
    uint8_t type_code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dlpack_tensor;

/* Words of 64 bits, as bytes. */
static PyObject *words(const void *first, int64_t count)
{
    return PyBytes_FromStringAndSize(first, first ? count * (Py_ssize_t)sizeof(int64_t) : 0);
}

/* An extension type gives its storage another meaning. Metadata is a count of pairs, and then each
 * key and value after its length. */
static const char *format_of(const arrow_schema *s)
{
    static const char key[] = "ARROW:extension:name";
    int32_t pairs = 0;
    int32_t length = 0;
    if (s->metadata)
        memcpy(&pairs, s->metadata, sizeof pairs);
    for (size_t i = 0, at = sizeof pairs; i < 2 * (size_t)pairs; i++, at += (size_t)length) {
        memcpy(&length, s->metadata + at, sizeof length);
        at += sizeof length;
        if (i % 2 == 0 && length == sizeof key - 1 &&
            memcmp(s->metadata + at, key, sizeof key - 1) == 0)
            return "extension";
    }
    return s->format;
}

static PyObject *formats_of(const arrow_schema *s)
{
    return Py_BuildValue("sz", format_of(s), s->dictionary ? format_of(s->dictionary) : NULL);
}

static PyObject *arrow_formats(PyObject *module, PyObject *capsule)
{
    arrow_stream *stream = pointer_in(capsule, "arrow_array_stream");
    arrow_schema schema;
    if (!stream) {
        const arrow_schema *given = PyCapsule_GetPointer(capsule, "arrow_schema");
        return given ? formats_of(given) : NULL;
    }
    if (stream->get_schema(stream, &schema) != 0)
        return PyErr_Format(PyExc_ValueError, "the Arrow stream gave no schema");
    PyObject *formats = formats_of(&schema);
    schema.release(&schema);
    return formats;
}

static void release_array(PyObject *capsule)
{
    arrow_array *array = PyCapsule_GetPointer(capsule, "arrow_array");
    if (array->release)
        array->release(array);
    PyMem_Free(array);
}

static PyObject *arrow_next(PyObject *module, PyObject *capsule)
{
    arrow_stream *stream = PyCapsule_GetPointer(capsule, "arrow_array_stream");
    if (!stream)
        return NULL;
    arrow_array *array = PyMem_Calloc(1, sizeof *array);
    if (!array)
        return PyErr_NoMemory();
    PyObject *next = PyCapsule_New(array, "arrow_array", release_array);
    if (!next) {
        PyMem_Free(array);
        return NULL;
    }
    const int error = stream->get_next(stream, array);
    if (error == 0 && array->release)
        return next;
    Py_DECREF(next);
    if (error == 0)
        Py_RETURN_NONE;
    const char *cause = stream->get_last_error(stream);
    return PyErr_Format(PyExc_ValueError, "the Arrow stream failed: %s",
                        cause ? cause : strerror(error));
}

static PyObject *arrow_layout(PyObject *module, PyObject *args)
{
    PyObject *capsule = NULL;
    int of_dictionary = false;
    const arrow_array *array = PyArg_ParseTuple(args, "Op", &capsule, &of_dictionary)
                                   ? PyCapsule_GetPointer(capsule, "arrow_array")
                                   : NULL;
    if (!array)
        return NULL;
    const arrow_array *a = of_dictionary ? array->dictionary : array;
    return Py_BuildValue("lllN", a->length, a->null_count, a->offset,
                         words(a->buffers, a->buffer_count));
}

static PyObject *dlpack_layout(PyObject *module, PyObject *capsule)
{
    const dlpack_tensor *t = PyCapsule_GetPointer(capsule, "dltensor");
    return t ? Py_BuildValue("kiiiNN", (uintptr_t)t->data + t->byte_offset, t->type_code, t->bits,
                             t->lanes, words(t->shape, t->rank), words(t->strides, t->rank))
             : NULL;
}

static PyObject *gather(PyObject *module, PyObject *args)
{
    sheaf_output addresses;
    sheaf_output offsets;
    sheaf_output text;
    if (!PyArg_ParseTuple(args, "O&O&O&", to_output, &addresses, to_output, &offsets, to_output,
                          &text))
        return NULL;
    const int64_t *starts = offsets.data;
    PyThreadState *thread = PyEval_SaveThread();
    for (size_t i = 0; i < addresses.capacity; i++)
        if (starts[i + 1] > starts[i])
            memcpy((char *)text.data + starts[i], ((const void **)addresses.data)[i],
                   (size_t)(starts[i + 1] - starts[i]));
    PyEval_RestoreThread(thread);
    Py_RETURN_NONE;
}

PyMethodDef protocol_methods[] = {{"arrow_formats", arrow_formats, METH_O},
                                  {"arrow_next", arrow_next, METH_O},
                                  {"arrow_layout", arrow_layout, METH_VARARGS},
                                  {"dlpack_layout", dlpack_layout, METH_O},
                                  {"gather", gather, METH_VARARGS},
                                  {NULL}};
