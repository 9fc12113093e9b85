/* What sheaf/mpi.h is built on, for those who carry state between processes in some other way. */
#ifndef SHEAF_TRANSPORT_H
#define SHEAF_TRANSPORT_H

#include "sheaf/grid.h"
#include "sheaf/table.h"

enum { SHEAF_IMAGE_ALIGNMENT = 16 };

/* An *image* is a state as a fixed number of bytes, which merge with no allocation. `histogram` has
 * one, and so has every function of builtin.h. An image is not checked as saved state is, and means
 * something only to an equal function in the same version of Sheaf.
 *
 * This gives its size, a multiple of the alignment that it needs; or 0 if the function has none. */
SHEAF_API size_t sheaf_image_size(const sheaf_fn *fn);
SHEAF_API sheaf_status sheaf_image_of(const sheaf_acc *acc, void *image);
SHEAF_API sheaf_status sheaf_image_merge(const sheaf_fn *fn, void *image, const void *other);
/* Replaces the accumulator's state. */
SHEAF_API sheaf_status sheaf_image_restore(sheaf_acc *acc, const void *image);

/* A *packet* is states as 64-bit words, in pages that describe themselves. So any whole pages merge
 * without their functions, and every order of merging gives the same bits. It takes the functions
 * that have images, and means something only to the same version of Sheaf.
 *
 * Start with zeroed pages, and with the same `used`, `ranks` and `is_wide` on every rank. Unless
 * the packet is wide, a sum takes 72 bytes, which hold its highest 220 bits or more. */
enum { SHEAF_PAGE_WORDS = 32 };

typedef struct sheaf_packet {
    uint64_t *words; /* or null, only to measure */
    size_t used;     /* where the next state goes, or is read */
    size_t rank, ranks;
    uint64_t is_wide;
} sheaf_packet;

/* The first two move `used` on, by the same amount. The function must have an image.
 *
 * Getting replaces the accumulator's state, or only checks if that is null. It gives
 * SHEAF_ERR_CAPACITY, on every rank alike, if a sum needs a wide packet. */
SHEAF_API void sheaf_packet_put(sheaf_packet *packet, const sheaf_acc *acc);
SHEAF_API sheaf_status sheaf_packet_get(sheaf_packet *packet, const sheaf_fn *fn, sheaf_acc *acc);

/* Merges what is left of one page. Merging pages of different functions gives meaningless words,
 * but never goes outside the page. */
SHEAF_API void sheaf_packet_merge(uint64_t *words, const uint64_t *other, size_t count);

/* Nonzero if their accumulators could be merged. */
SHEAF_API int sheaf_fn_equal(const sheaf_fn *a, const sheaf_fn *b);

/* Each exchanges the contents of two that could be merged. Given such a pair it cannot fail, so a
 * result can be built aside and then put in place. */
SHEAF_API sheaf_status sheaf_acc_swap(sheaf_acc *a, sheaf_acc *b);
SHEAF_API sheaf_status sheaf_table_swap(sheaf_table *a, sheaf_table *b);
SHEAF_API sheaf_status sheaf_grid_swap(sheaf_grid *a, sheaf_grid *b);

/* Copies a table into `count` new ones, from 1 to 2^31 - 1. A key goes, with all its windows, to a
 * piece that depends only on it and the count. */
SHEAF_API sheaf_status sheaf_table_split(const sheaf_table *table, size_t count,
                                         sheaf_table **pieces);

#endif
