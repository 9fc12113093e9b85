/* Accumulators, grids and tables. */
#include "extension.h"

/* Exactly one of the pointers is set. */
typedef struct state {
    sheaf_acc *acc;
    sheaf_grid *grid;
    sheaf_table *table;
} state;

static int to_state(PyObject *handle, void *into)
{
    *(state *)into = (state){pointer_in(handle, ACCUMULATOR), pointer_in(handle, GRID),
                             pointer_in(handle, TABLE)};
    return true;
}

static PyObject *state_or_raise(sheaf_status status, state s)
{
    return s.acc    ? handle_or_raise(status, ACCUMULATOR, s.acc)
           : s.grid ? handle_or_raise(status, GRID, s.grid)
                    : handle_or_raise(status, TABLE, s.table);
}

static PyObject *create(PyObject *module, PyObject *args)
{
    sheaf_fn *fn = NULL;
    PyObject *form = Py_None;
    sheaf_type key = SHEAF_NO_KEY;
    sheaf_output shape = {0};
    state s = {0};
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&|O", to_function, &fn, &form))
        return NULL;
    if (form == Py_None)
        status = sheaf_acc_create(fn, &s.acc);
    else if (PyUnicode_Check(form) ? !to_type(form, &key) : !to_output(form, &shape))
        return NULL;
    else if (PyUnicode_Check(form))
        status = sheaf_table_create(fn, key, &s.table);
    else
        status = sheaf_grid_create(fn, shape.capacity, shape.data, &s.grid);
    return state_or_raise(status, s);
}

static PyObject *add(PyObject *module, PyObject *args)
{
    state s;
    sheaf_ctx *ctx = NULL;
    batch b;
    unsigned axes = 0;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&O&O&I", to_state, &s, to_context, &ctx, to_batch, &b, &axes))
        return NULL;
    WITHOUT_GIL(status, s.acc ? sheaf_acc_add_with(ctx, s.acc, b.values, &b.options)
                        : s.grid
                            ? sheaf_grid_add(ctx, s.grid, b.values, axes, &b.options)
                            : sheaf_table_add_with(ctx, s.table, b.keys, b.values, &b.options));
    return none_or_raise(status);
}

static PyObject *merge(PyObject *module, PyObject *args)
{
    state s;
    state other;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_state, &s, to_state, &other))
        return NULL;
    WITHOUT_GIL(status, s.acc    ? sheaf_acc_merge(s.acc, other.acc)
                        : s.grid ? sheaf_grid_merge(s.grid, other.grid)
                                 : sheaf_table_merge(s.table, other.table));
    return none_or_raise(status);
}

/* Too little room is no error here, since the caller compares the counts with its room. */
static bool gives_counts(sheaf_status status)
{
    return status == SHEAF_OK || status == SHEAF_ERR_CAPACITY;
}

static PyObject *encode(PyObject *module, PyObject *args)
{
    state s;
    sheaf_output out;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_state, &s, to_output, &out))
        return NULL;
    WITHOUT_GIL(status, s.acc    ? sheaf_acc_encode(s.acc, out.data, out.capacity, &out.count)
                        : s.grid ? sheaf_grid_encode(s.grid, out.data, out.capacity, &out.count)
                                 : sheaf_table_encode(s.table, out.data, out.capacity, &out.count));
    return gives_counts(status) ? Py_BuildValue("(k)", out.count) : raise_status(status);
}

static sheaf_status decode_any_kind(const Py_buffer *saved, state *s)
{
    const size_t size = (size_t)saved->len;
    sheaf_status status = sheaf_acc_decode(NULL, saved->buf, size, &s->acc);
    if (status == SHEAF_ERR_MISMATCH)
        status = sheaf_grid_decode(NULL, saved->buf, size, &s->grid);
    return status == SHEAF_ERR_MISMATCH ? sheaf_table_decode(NULL, saved->buf, size, &s->table)
                                        : status;
}

static PyObject *decode(PyObject *module, PyObject *args)
{
    Py_buffer saved;
    state s = {0};
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "y*", &saved))
        return NULL;
    WITHOUT_GIL(status, decode_any_kind(&saved, &s));
    PyBuffer_Release(&saved);
    return state_or_raise(status, s);
}

static PyObject *form_of(PyObject *module, PyObject *handle)
{
    state s;
    to_state(handle, &s);
    if (!s.grid)
        return Py_BuildValue("z", s.table ? sheaf_type_name(sheaf_table_key_type(s.table)) : NULL);
    PyObject *shape = PyTuple_New((Py_ssize_t)sheaf_grid_rank(s.grid));
    for (size_t axis = 0; shape && axis < sheaf_grid_rank(s.grid); axis++) {
        PyObject *extent = PyLong_FromSize_t(sheaf_grid_shape(s.grid)[axis]);
        if (!extent || PyTuple_SetItem(shape, (Py_ssize_t)axis, extent) < 0)
            Py_CLEAR(shape);
    }
    return shape;
}

static PyObject *size_of(PyObject *module, PyObject *handle)
{
    state s;
    size_t rows = 0;
    to_state(handle, &s);
    const sheaf_status status = s.acc ? SHEAF_OK : sheaf_table_row_count(s.table, &rows);
    return status == SHEAF_OK ? PyLong_FromSize_t(s.acc ? sheaf_acc_count(s.acc) : rows)
                              : raise_status(status);
}

static PyObject *grid_counts(PyObject *module, PyObject *args)
{
    state s;
    sheaf_output out;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&O&", to_state, &s, to_output, &out))
        return NULL;
    WITHOUT_GIL(status, sheaf_grid_counts(s.grid, &out));
    return none_or_raise(status);
}

static PyObject *extract(PyObject *module, PyObject *args)
{
    state s;
    size_t part = 0;
    sheaf_output out;
    sheaf_output offsets = {0};
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&kO&|O&", to_state, &s, &part, to_output, &out, to_output,
                          &offsets))
        return NULL;
    const sheaf_rows rows = {sizeof rows, .results = &out, .result_offsets = &offsets,
                             .part = &part};
    WITHOUT_GIL(status, s.acc    ? sheaf_acc_extract_part(s.acc, part, &out)
                        : s.grid ? sheaf_grid_extract_part(NULL, s.grid, part, &out)
                                 : sheaf_table_extract_rows(NULL, s.table, &rows));
    return gives_counts(status) ? Py_BuildValue("kk", out.count, offsets.count)
                                : raise_status(status);
}

static PyObject *extract_labels(PyObject *module, PyObject *args)
{
    state s;
    int gives_windows = false;
    sheaf_output first;
    sheaf_output second = {0};
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&pO&|O&", to_state, &s, &gives_windows, to_output, &first,
                          to_output, &second))
        return NULL;
    const sheaf_rows windows = {sizeof windows, .starts = &first, .ends = &second};
    const sheaf_rows keys = {sizeof keys, &first, second.capacity > 0 ? &second : NULL};
    WITHOUT_GIL(status, sheaf_table_extract_rows(NULL, s.table, gives_windows ? &windows : &keys));
    return gives_counts(status) ? Py_BuildValue("kk", first.count, second.count)
                                : raise_status(status);
}

PyMethodDef state_methods[] = {{"create", create, METH_VARARGS},
                               {"add", add, METH_VARARGS},
                               {"merge", merge, METH_VARARGS},
                               {"encode", encode, METH_VARARGS},
                               {"decode", decode, METH_VARARGS},
                               {"form_of", form_of, METH_O},
                               {"size_of", size_of, METH_O},
                               {"grid_counts", grid_counts, METH_VARARGS},
                               {"extract", extract, METH_VARARGS},
                               {"extract_labels", extract_labels, METH_VARARGS},
                               {NULL}};
