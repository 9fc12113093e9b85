#include "device/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* The library is never closed, since a driver's threads may go on running after its last use. */
library library_load(const char *file, const char *const *names, void *table)
{
    library loaded = {.is_loaded = true};
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (handle)
        (void)snprintf(loaded.failure, sizeof loaded.failure, "%s is too old", file);
    else
        (void)snprintf(loaded.failure, sizeof loaded.failure, "%s", dlerror());
    for (size_t i = 0; names[i]; i++) {
        void *call = dlsym(RTLD_DEFAULT, names[i]);
        if (!call && handle)
            call = dlsym(handle, names[i]);
        memcpy((char *)table + i * sizeof call, &call, sizeof call);
        loaded.is_loaded &= call != NULL;
    }
    return loaded;
}
