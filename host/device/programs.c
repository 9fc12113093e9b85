/* Builds each program when it is first needed, and keeps it with the device. */
#include "device/open_device.h"

enum { MOST_ENTRIES = 8 };

struct program {
    program *next;
    program_recipe recipe;
    void *handle;
    const char *entries[MOST_ENTRIES];
    kernel kernels[MOST_ENTRIES];
    size_t kernel_count;
    char prelude[];
};

static sheaf_status program_for(device *d, kernel_name name, program **found)
{
    const char *prelude = name.prelude ? name.prelude : "";
    for (*found = d->programs; *found; *found = (*found)->next)
        if ((*found)->recipe.text == name.program && (*found)->recipe.element == name.element &&
            strcmp((*found)->prelude, prelude) == 0)
            return SHEAF_OK;

    const size_t prelude_size = strlen(prelude) + 1;
    program *p = allocate(sizeof *p + prelude_size);
    if (!p)
        return SHEAF_ERR_MEMORY;
    p->next = d->programs;
    p->recipe = (program_recipe){name.program, memcpy(p->prelude, prelude, prelude_size),
                                 name.element, d->tuning.cpu_shape};
    const sheaf_status status = d->driver->build(d->connection, &p->recipe, &p->handle);
    if (status == SHEAF_OK)
        *found = d->programs = p;
    else
        release(p);
    return status;
}

sheaf_status kernel_for(device *d, kernel_name name, kernel *found)
{
    program *p = NULL;
    TRY(program_for(d, name, &p));
    size_t i = 0;
    while (i < p->kernel_count && strcmp(p->entries[i], name.entry) != 0)
        i++;
    if (i == MOST_ENTRIES)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "a program has more than %d kernels", MOST_ENTRIES);
    if (i == p->kernel_count) {
        TRY(d->driver->find_kernel(d->connection, p->handle, name.entry, &p->kernels[i]));
        p->entries[p->kernel_count++] = name.entry;
    }
    *found = (kernel){p->kernels[i].handle, lesser(p->kernels[i].group_size, d->tuning.group_size)};
    return SHEAF_OK;
}

void programs_release(device *d)
{
    while (d->programs) {
        program *p = d->programs;
        d->programs = p->next;
        for (size_t i = 0; i < p->kernel_count && d->driver->free_kernel; i++)
            d->driver->free_kernel(p->kernels[i].handle);
        d->driver->free_program(p->handle);
        release(p);
    }
}
