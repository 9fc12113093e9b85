#include "caller.h"

#include "samples.h"

const back_end *the_back_end(void)
{
#ifdef HAS_CUDA
    const char *named = getenv("SHEAF_BACK_END");
    if (strstr(ctx_spec, "cuda") || (named && strcmp(named, "cuda") == 0))
        return &cuda_back_end;
#endif
    return &opencl_back_end;
}

const char *on_back_end(const char *spec)
{
    static char text[256];
    char *next = text;
    for (; *spec; spec++)
        next +=
            *spec == '@' ? sprintf(next, "%s", the_back_end()->name) : sprintf(next, "%c", *spec);
    return text;
}

sheaf_ctx *new_callers_ctx(const char *options)
{
    const char *usual = strchr(ctx_spec, ':') ? strchr(ctx_spec, ':') + 1 : "";
    char both[256];
    sheaf_ctx *made = NULL;
    (void)snprintf(both, sizeof both, "%s%s%s", usual, *usual && *options ? "," : "", options);
    OK(the_back_end()->adopt(both, &made));
    return made;
}

sheaf_ctx *callers_ctx(void)
{
    static sheaf_ctx *shared;
    return shared ? shared : (shared = new_callers_ctx(""));
}

sheaf_view resident(sheaf_view dense)
{
    size_t size = sheaf_type_size(dense.type);
    for (size_t axis = 0; axis < dense.rank; axis++)
        size *= dense.shape[axis];
    return the_back_end()->view(dense.type,
                                the_back_end()->copy(size ? dense.data : "", size ? size : 1), 0,
                                dense.rank, dense.shape, NULL);
}

sheaf_view resident_strided(const layout *l, const strided *s)
{
    return the_back_end()->view(s->type, the_back_end()->copy(s->memory, s->size), s->first,
                                l->rank, l->shape, s->strides);
}

sheaf_add_options *options_anywhere(const layout *l)
{
    sheaf_add_options *options = all_options(l);
    sheaf_view *views = scratch(2 * sizeof *views);
    if (options->mask && random_below(4)) {
        views[0] = resident_strided(l, &l->mask);
        options->mask = &views[0];
    }
    if (random_below(4)) {
        views[1] = resident_strided(l, &l->second);
        options->second = &views[1];
    }
    return options;
}

/* The results begin one element in, so that an offset is tried too. */
device_results device_room_for(sheaf_type type, size_t count)
{
    const size_t width = sheaf_type_size(type);
    void *memory = the_back_end()->copy(scratch((count + 1) * width), (count + 1) * width);
    return (device_results){the_back_end()->view(type, memory, width, 1, &count, NULL), memory};
}

sheaf_output read_back(device_results results)
{
    const size_t count = results.view.shape[0];
    const size_t width = sheaf_type_size(results.view.type);
    char *bytes = scratch((count + 1) * width);
    the_back_end()->read(results.memory, bytes, (count + 1) * width);
    SAME(element(results.view.type, bytes, 0), 0);
    return (sheaf_output){results.view.type, bytes + width, count, count};
}
