/* Changes a list of blocks, rewriting only the blocks that are affected. */
#ifndef SHEAF_KEYED_REVISE_H
#define SHEAF_KEYED_REVISE_H

#include "keyed/blocks.h"

/* To initialise one, set `list` and `writer`, and zero the rest. */
typedef struct revision {
    block_list *list;
    block_writer writer;
    buffer edits, blocks;
    size_t edit_count;
} revision;

/* Records that what was written since the last call replaces the blocks from `first` to `end`.
 * Successive calls must give ascending ranges. */
sheaf_status revision_replace(revision *r, size_t first, size_t end);

/* Makes room, so that revision_end cannot fail. */
sheaf_status revision_prepare(revision *r);

/* Applies the changes if the status is SHEAF_OK. It releases the revision, and returns the
 * status. */
sheaf_status revision_end(revision *r, sheaf_status status);

/* Merges `more` into `l`. A failure changes nothing. */
sheaf_status blocks_merge(const schema *s, block_list *l, const block_list *more);

/* The same for two lists that are scratch. It frees their blocks as it goes, and releases `more`.
 * After a failure, `l` can only be released. */
sheaf_status blocks_absorb(const schema *s, block_list *l, block_list *more);

#endif
