#ifndef SHEAF_CLI_SAVE_H
#define SHEAF_CLI_SAVE_H

#include "messages.h"

/* A file is replaced in one step, so that a crash leaves either the old state or the new. */
void save_acc(const sheaf_acc *acc, const char *path);
void save_table(const sheaf_table *table, const char *path);

/* Dies, before the work is done, if the state cannot be saved there or would replace that input. */
void check_save_path(const char *path, const char *input);

#endif
