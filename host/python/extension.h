/* What the files of sheaf._core share. It is a thin layer: the package checks its users' arguments,
 * and takes the locks. sheaf/_core.pyi describes each function. */
#ifndef SHEAF_PYTHON_EXTENSION_H
#define SHEAF_PYTHON_EXTENSION_H

#include <Python.h>
#include <stdbool.h>
#include <string.h>

#include "sheaf/sheaf.h"

/* Each kind of handle is a capsule of this name. */
#define CONTEXT "sheaf_ctx"
#define FUNCTION "sheaf_fn"
#define ACCUMULATOR "sheaf_acc"
#define GRID "sheaf_grid"
#define TABLE "sheaf_table"

/* Makes a call with the GIL released, and stores its status. */
#define WITHOUT_GIL(status, call)                    \
    do {                                             \
        PyThreadState *thread = PyEval_SaveThread(); \
        (status) = (call);                           \
        PyEval_RestoreThread(thread);                \
    } while (0)

/* Raises the exception that suits a status, and gives null. */
PyObject *raise_status(sheaf_status status);
PyObject *none_or_raise(sheaf_status status);

/* A capsule that owns the pointer, unless the status is a failure. */
PyObject *handle_or_raise(sheaf_status status, const char *kind, void *pointer);

/* Returns null, with no exception set, if the handle is of another kind. */
void *pointer_in(PyObject *handle, const char *kind);

/* The values of an add, with all that its options point to. It must not be moved. */
typedef struct batch {
    sheaf_view values, keys, mask, second;
    int64_t index_strides[SHEAF_MAX_RANK];
    sheaf_add_options options;
} batch;

/* Converters for "O&". What they point to lives as long as the argument does. */
int to_type(PyObject *name, void *type);
int to_view(PyObject *operand, void *view);
int to_output(PyObject *array, void *output);
int to_batch(PyObject *tuple, void *into);
int to_context(PyObject *handle, void *ctx);
int to_function(PyObject *handle, void *fn);

extern PyMethodDef array_methods[], function_methods[], protocol_methods[], state_methods[];

#endif
