/* Functions and contexts. */
#include "extension.h"
#include "sheaf/cuda.h"

static PyObject *parse(PyObject *module, PyObject *args)
{
    const char *spec = NULL;
    sheaf_type type = SHEAF_NO_KEY;
    sheaf_fn *fn = NULL;
    if (!PyArg_ParseTuple(args, "sO&", &spec, to_type, &type))
        return NULL;
    const sheaf_status status = sheaf_fn_parse(spec, type, &fn);
    return handle_or_raise(status, FUNCTION, fn);
}

static PyObject *function_of(PyObject *module, PyObject *state)
{
    const sheaf_acc *acc = pointer_in(state, ACCUMULATOR);
    const sheaf_grid *grid = pointer_in(state, GRID);
    const sheaf_fn *own = acc    ? sheaf_acc_fn(acc)
                          : grid ? sheaf_grid_fn(grid)
                                 : sheaf_table_fn(pointer_in(state, TABLE));
    sheaf_fn *copy = NULL;
    const sheaf_status status = sheaf_fn_compose((sheaf_fn *const *)&own, 1, &copy);
    return handle_or_raise(status, FUNCTION, copy);
}

static PyObject *describe(PyObject *module, PyObject *handle)
{
    sheaf_fn *fn = NULL;
    return to_function(handle, &fn) ? Py_BuildValue("ssn", sheaf_fn_describe(fn),
                                                    sheaf_type_name(sheaf_fn_input_type(fn)),
                                                    (Py_ssize_t)sheaf_fn_part_count(fn))
                                    : NULL;
}

static PyObject *describe_part(PyObject *module, PyObject *args)
{
    sheaf_fn *fn = NULL;
    size_t part = 0;
    if (!PyArg_ParseTuple(args, "O&k", to_function, &fn, &part))
        return NULL;
    return Py_BuildValue(
        "sskN", sheaf_fn_part_name(fn, part), sheaf_type_name(sheaf_fn_part_type(fn, part)),
        sheaf_fn_part_length(fn, part), PyBool_FromLong(sheaf_fn_part_wants_second(fn, part)));
}

static PyObject *context(PyObject *module, PyObject *args)
{
    const char *spec = NULL;
    sheaf_ctx *ctx = NULL;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "s", &spec))
        return NULL;
    WITHOUT_GIL(status, sheaf_ctx_create(spec, &ctx));
    return handle_or_raise(status, CONTEXT, ctx);
}

static PyObject *stream_context(PyObject *module, PyObject *address)
{
    void *stream = PyLong_AsVoidPtr(address);
    sheaf_ctx *ctx = NULL;
    sheaf_status status = SHEAF_OK;
    if (PyErr_Occurred())
        return NULL;
    WITHOUT_GIL(status, sheaf_ctx_from_stream(stream, NULL, &ctx));
    return handle_or_raise(status, CONTEXT, ctx);
}

PyMethodDef function_methods[] = {{"parse", parse, METH_VARARGS},
                                  {"function_of", function_of, METH_O},
                                  {"describe", describe, METH_O},
                                  {"describe_part", describe_part, METH_VARARGS},
                                  {"context", context, METH_VARARGS},
                                  {"stream_context", stream_context, METH_O},
                                  {NULL}};
