/* The calls that go straight from arrays to results. */
#include "extension.h"

/* The input is short, so releasing the GIL would cost more than the work. */
static PyObject *combine_short(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    sheaf_fn *fn = NULL;
    sheaf_view values;
    union {
        double real;
        long long integer;
        unsigned long long natural;
    } result = {0};
    if (count != 2)
        return PyErr_Format(PyExc_TypeError, "it takes a function and an array");
    if (!to_function(args[0], &fn) || !to_view(args[1], &values))
        return NULL;
    const sheaf_type type = sheaf_fn_part_type(fn, 0);
    const bool is_real = type == SHEAF_F64 || type == SHEAF_F32 || type == SHEAF_F16;
    sheaf_output out = {is_real ? SHEAF_F64 : type == SHEAF_U64 ? type : SHEAF_I64, &result, 1};
    const sheaf_status status = sheaf_combine(NULL, fn, values, &out);
    return status != SHEAF_OK  ? raise_status(status)
           : is_real           ? PyFloat_FromDouble(result.real)
           : type == SHEAF_U64 ? PyLong_FromUnsignedLongLong(result.natural)
                               : PyLong_FromLongLong(result.integer);
}

static PyObject *combine_axes(PyObject *module, PyObject *args)
{
    sheaf_ctx *ctx = NULL;
    sheaf_fn *fn = NULL;
    batch b;
    unsigned axes = 0;
    sheaf_output out;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&O&O&IO&", to_function, &fn, to_context, &ctx, to_batch, &b,
                          &axes, to_output, &out))
        return NULL;
    WITHOUT_GIL(status, sheaf_combine_axes(ctx, fn, b.values, axes, &b.options, &out));
    return none_or_raise(status);
}

static PyObject *quantiles(PyObject *module, PyObject *args)
{
    sheaf_output at;
    int method = 0;
    sheaf_ctx *ctx = NULL;
    batch b;
    unsigned axes = 0;
    sheaf_output out;
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&iO&O&IO&", to_output, &at, &method, to_context, &ctx, to_batch,
                          &b, &axes, to_output, &out))
        return NULL;
    WITHOUT_GIL(status,
                sheaf_exact_quantiles_axes(ctx, b.values, axes, &b.options, at.data, at.capacity,
                                           (sheaf_quantile_method)method, &out));
    return none_or_raise(status);
}

static PyObject *sets(PyObject *module, PyObject *args)
{
    sheaf_ctx *ctx = NULL;
    int op = 0;
    PyObject *inputs = NULL;
    sheaf_output out;
    sheaf_output offsets = {0};
    sheaf_status status = SHEAF_OK;
    if (!PyArg_ParseTuple(args, "O&iO!O&|O&", to_context, &ctx, &op, &PyTuple_Type, &inputs,
                          to_output, &out, to_output, &offsets))
        return NULL;
    const size_t count = (size_t)PyTuple_Size(inputs);
    sheaf_view *views = PyMem_Calloc(count, sizeof *views);
    if (!views)
        return PyErr_NoMemory();
    for (size_t i = 0; i < count && !PyErr_Occurred(); i++)
        to_view(PyTuple_GetItem(inputs, (Py_ssize_t)i), &views[i]);
    if (!PyErr_Occurred())
        WITHOUT_GIL(status,
                    offsets.capacity > 0
                        ? sheaf_sets_of_strings(ctx, (sheaf_set_op)op, views, count, &out, &offsets)
                        : sheaf_sets(ctx, (sheaf_set_op)op, views, count, &out));
    PyMem_Free(views);
    return PyErr_Occurred()     ? NULL
           : status != SHEAF_OK ? raise_status(status)
                                : Py_BuildValue("kk", out.count, offsets.count);
}

PyMethodDef array_methods[] = {
    {"combine_short", (PyCFunction)(void (*)(void))combine_short, METH_FASTCALL},
    {"combine_axes", combine_axes, METH_VARARGS},
    {"quantiles", quantiles, METH_VARARGS},
    {"sets", sets, METH_VARARGS},
    {NULL}};
