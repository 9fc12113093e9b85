#include "grid/scatter.h"

sheaf_status cell_numbers_of(const sheaf_grid *grid, const input *in, const tile *t, int64_t *room,
                             const int64_t **numbers)
{
    const sheaf_type type = in->streams[STREAM_KEY].type;
    const size_t width = width_of(type);
    uint64_t signs = 0; /* the top bit is set if any number is negative or too great */
    for (size_t i = 0; type == SHEAF_I32 && i < t->count; i++)
        room[i] = ((const int32_t *)t->keys)[i];
    for (size_t i = 0; type != SHEAF_I32 && width < sizeof *room && i < t->count; i++)
        room[i] = (int64_t)integer_value(type, (const char *)t->keys + i * width);
    *numbers = width == sizeof *room ? t->keys : room;
    for (size_t i = 0; i < t->count; i++)
        signs |= (uint64_t)(*numbers)[i] | (grid->count - 1 - (uint64_t)(*numbers)[i]);
    if (signs <= INT64_MAX)
        return SHEAF_OK;

    uint64_t greatest = 0;
    for (size_t i = 0; i < t->count; i++)
        greatest = greater(greatest, (uint64_t)(*numbers)[i]);
    return refuse_cell_number(type, greatest, grid->count);
}
