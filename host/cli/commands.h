#ifndef SHEAF_CLI_COMMANDS_H
#define SHEAF_CLI_COMMANDS_H

#include "options.h"

/* Each returns only if it has succeeded. */
void run_combine(const options *o);
void run_merge(const options *o);
void run_sets(const options *o);
void run_devices(const options *o);

#endif
