/* Parses a stretch of a table's rows, through libcsv, and keeps one column. Each parser may run on
 * a thread of its own, so it records a fault and does not die of it. */
#ifndef SHEAF_CLI_CSV_ROWS_H
#define SHEAF_CLI_CSV_ROWS_H

#include <csv.h>

#include "csv_header.h"

/* What is wanted of the table. With a type of 0 the column is only surveyed. */
typedef struct csv_task {
    csv_shape shape;
    number_rules rules;
    bool decimal_comma;
    type_survey survey;
} csv_task;

typedef struct csv_rows {
    block column; /* which always has flags */
    type_survey survey;
    size_t lines; /* that were finished, before any fault */
    char fault[256];
} csv_rows;

/* It keeps the row in hand from one stretch to the next. Threads do not share its cache lines. */
typedef struct row_parser {
    struct csv_parser csv;
    const csv_task *task;
    size_t element_size;
    csv_rows rows;
    bool has_quotes; /* in the stretch, so that a cell may span lines */
    size_t cells;
    bool follows_cr, begins_with_hash, has_extra_cell, is_present;
    uint64_t element;
    buffer key;
    size_t key_length;
    char cell_fault[256];
    char padding[64];
} row_parser;

void row_parser_begin(row_parser *p, const csv_task *task);
void row_parser_free(row_parser *p);

/* Empties the rows, which the next two calls add to. */
void clear_rows(row_parser *p);
void parse_rows(row_parser *p, const char *bytes, size_t size);
void parse_last_row(row_parser *p);

/* Drops the row in hand, and all the rows. */
void row_parser_reset(row_parser *p);

/* Between stretches. */
static inline bool is_within_quotes(const row_parser *p) { return p->csv.quoted != 0; }

#endif
