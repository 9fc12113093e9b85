/* The module, its errors and its handles. */
#include "extension.h"

PyObject *raise_status(sheaf_status status)
{
    PyObject *kind = PyExc_ValueError;
    if (status == SHEAF_ERR_MEMORY)
        kind = PyExc_MemoryError;
    else if (status == SHEAF_ERR_OVERFLOW)
        kind = PyExc_OverflowError;
    else if (status == SHEAF_ERR_DEVICE)
        kind = PyExc_RuntimeError;
    return PyErr_Format(kind, "%s", sheaf_last_error());
}

PyObject *none_or_raise(sheaf_status status)
{
    return status == SHEAF_OK ? Py_NewRef(Py_None) : raise_status(status);
}

void *pointer_in(PyObject *handle, const char *kind)
{
    return PyCapsule_IsValid(handle, kind) ? PyCapsule_GetPointer(handle, kind) : NULL;
}

static void free_handle(PyObject *handle)
{
    sheaf_ctx_free(pointer_in(handle, CONTEXT));
    sheaf_fn_free(pointer_in(handle, FUNCTION));
    sheaf_acc_free(pointer_in(handle, ACCUMULATOR));
    sheaf_grid_free(pointer_in(handle, GRID));
    sheaf_table_free(pointer_in(handle, TABLE));
}

PyObject *handle_or_raise(sheaf_status status, const char *kind, void *pointer)
{
    return status == SHEAF_OK ? PyCapsule_New(pointer, kind, free_handle) : raise_status(status);
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "sheaf._core", .m_size = -1};
    PyObject *module = PyModule_Create(&definition);
    if (module && (PyModule_AddFunctions(module, array_methods) < 0 ||
                   PyModule_AddFunctions(module, function_methods) < 0 ||
                   PyModule_AddFunctions(module, protocol_methods) < 0 ||
                   PyModule_AddFunctions(module, state_methods) < 0 ||
                   PyModule_AddStringConstant(module, "version", sheaf_version()) < 0))
        Py_CLEAR(module);
    return module;
}
