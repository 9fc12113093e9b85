/* Converts Python's objects to Sheaf's arguments. Arrays are NumPy's, in native byte order. Such an
 * array keeps its memory while it is referenced, so its buffer can be released at once. */
#include "extension.h"
#include "sheaf/cuda.h"

int to_type(PyObject *name, void *type)
{
    for (sheaf_type each = SHEAF_I32; PyUnicode_Check(name) && each <= SHEAF_F16; each++) {
        if (PyUnicode_CompareWithASCIIString(name, sheaf_type_name(each)) == 0) {
            *(sheaf_type *)type = each;
            return true;
        }
    }
    PyErr_Format(PyExc_TypeError, "Sheaf has no type %R", name);
    return false;
}

static sheaf_type type_of(const Py_buffer *buffer)
{
    static const sheaf_type types[3][sizeof(int64_t) + 1] = {
        {[1] = SHEAF_I8, [2] = SHEAF_I16, [4] = SHEAF_I32, [8] = SHEAF_I64},
        {[1] = SHEAF_U8, [2] = SHEAF_U16, [4] = SHEAF_U32, [8] = SHEAF_U64},
        {[2] = SHEAF_F16, [4] = SHEAF_F32, [8] = SHEAF_F64}};
    const char letter = buffer->format[strspn(buffer->format, "@=<^")];
    return !strchr("bhilqBHILQ?efd", letter) ? SHEAF_NO_KEY
           : strchr("bhilq", letter)         ? types[0][buffer->itemsize]
                                     : types[strchr("efd", letter) ? 2 : 1][buffer->itemsize];
}

static int view_array(PyObject *array, bool is_on_device, sheaf_view *view)
{
    Py_buffer b;
    if (PyObject_GetBuffer(array, &b, PyBUF_RECORDS_RO) < 0)
        return false;
    *view = (is_on_device ? sheaf_cuda_strided : sheaf_strided)(type_of(&b), b.buf, (size_t)b.ndim,
                                                                (const size_t *)b.shape, b.strides);
    PyBuffer_Release(&b);
    return true;
}

static int to_bytes(PyObject *array, void *output)
{
    Py_buffer b;
    if (PyObject_GetBuffer(array, &b, PyBUF_SIMPLE) < 0)
        return false;
    *(sheaf_output *)output = (sheaf_output){SHEAF_U8, b.buf, (size_t)b.len};
    PyBuffer_Release(&b);
    return true;
}

int to_view(PyObject *operand, void *view)
{
    PyObject *array = NULL;
    PyObject *text = NULL;
    int is_on_device = false;
    sheaf_output bytes;
    if (!PyTuple_Check(operand))
        return view_array(operand, false, view);
    if (!PyArg_ParseTuple(operand, "OOp", &array, &text, &is_on_device) ||
        !view_array(array, is_on_device, view))
        return false;
    if (text == Py_None)
        return true;
    if (!to_bytes(text, &bytes))
        return false;
    *(sheaf_view *)view = sheaf_strings(bytes.data, bytes.capacity, *(sheaf_view *)view);
    return true;
}

int to_output(PyObject *array, void *output)
{
    Py_buffer b;
    if (PyObject_GetBuffer(array, &b, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE | PyBUF_FORMAT) < 0)
        return false;
    *(sheaf_output *)output = (sheaf_output){type_of(&b), b.buf, (size_t)(b.len / b.itemsize)};
    PyBuffer_Release(&b);
    return true;
}

static int optional_view(PyObject *operand, sheaf_view *room, const sheaf_view **view)
{
    *view = operand == Py_None ? NULL : room;
    return operand == Py_None || to_view(operand, room);
}

static int optional_bytes(PyObject *array, sheaf_output *bytes)
{
    return array == Py_None || to_bytes(array, bytes);
}

int to_batch(PyObject *tuple, void *into)
{
    enum { KEYS, MASK, SECOND, FILL, BITS, STRIDES, OBJECTS };
    batch *b = into;
    sheaf_add_options *o = &b->options;
    PyObject *given[OBJECTS];
    const sheaf_view *keys = NULL;
    sheaf_output fill = {0};
    sheaf_output bits = {0};
    *o = (sheaf_add_options){sizeof *o};
    if (!PyArg_ParseTuple(tuple, "O&OOKOKOOKLO!", to_view, &b->values, &given[KEYS], &given[MASK],
                          &o->invert_mask, &given[SECOND], &o->skip_nan, &given[FILL], &given[BITS],
                          &o->first_valid_bit, &o->index_origin, &PyTuple_Type, &given[STRIDES]) ||
        !optional_view(given[KEYS], &b->keys, &keys) ||
        !optional_view(given[MASK], &b->mask, &o->mask) ||
        !optional_view(given[SECOND], &b->second, &o->second) ||
        !optional_bytes(given[FILL], &fill) || !optional_bytes(given[BITS], &bits))
        return false;
    o->fill = fill.data;
    o->valid_bits = bits.data;
    for (Py_ssize_t axis = 0; axis < PyTuple_Size(given[STRIDES]) && axis < SHEAF_MAX_RANK;
         axis++) {
        b->index_strides[axis] = PyLong_AsLongLong(PyTuple_GetItem(given[STRIDES], axis));
        o->index_strides = b->index_strides;
    }
    return !PyErr_Occurred();
}

int to_context(PyObject *handle, void *ctx)
{
    *(sheaf_ctx **)ctx = handle == Py_None ? NULL : PyCapsule_GetPointer(handle, CONTEXT);
    return !PyErr_Occurred();
}

int to_function(PyObject *handle, void *fn)
{
    *(sheaf_fn **)fn = PyCapsule_GetPointer(handle, FUNCTION);
    return !PyErr_Occurred();
}
