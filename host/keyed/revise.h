/* Changes a list of blocks, at a cost that follows the blocks that are touched. */
#ifndef SHEAF_KEYED_REVISE_H
#define SHEAF_KEYED_REVISE_H

#include "keyed/blocks.h"

/* It begins with its list and its writer set, and the rest zeros. */
typedef struct revision {
    block_list *list;
    block_writer writer;
    buffer edits, blocks;
    size_t edit_count;
} revision;

/* All that was written since the last call is to replace these blocks, which follow that call's. */
sheaf_status revision_replace(revision *r, size_t first, size_t end);

/* Makes room, so that the end cannot fail. */
sheaf_status revision_prepare(revision *r);

/* Changes the list if the status is SHEAF_OK, and passes that on. */
sheaf_status revision_end(revision *r, sheaf_status status);

/* A failure changes nothing. */
sheaf_status blocks_merge(const schema *s, block_list *l, const block_list *more);

/* The same for two lists that are scratch. It frees their blocks as it goes, and releases `more`.
 * After a failure, `l` can only be released. */
sheaf_status blocks_absorb(const schema *s, block_list *l, block_list *more);

#endif
