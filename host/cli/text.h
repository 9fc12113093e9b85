/* Text with one number a line, as people save it. */
#ifndef SHEAF_CLI_TEXT_H
#define SHEAF_CLI_TEXT_H

#include "number.h"
#include "stream.h"

enum { LONGEST_LINE = 65536 };

typedef struct text_reader {
    stream *stream;
    bool quiet; /* gives no note about titles */
    uint64_t line_number;
    bool past_titles;
    size_t titles;
    uint64_t first_title_line;
    char first_title[64];
    char line[LONGEST_LINE + 1];
} text_reader;

/* Whether the start of a file is plainly lines of text, rather than binary numbers. */
bool looks_like_text(const unsigned char *head, size_t size);

/* Reads on to the first number that is not written as an integer of i64: f64 if there is one. */
sheaf_type text_survey(text_reader *r);

/* False at the end. Integers must be held exactly, unless they may round. */
bool text_next(text_reader *r, sheaf_type type, conversion how, void *element);

#endif
