/* Numbers as people and programs write them, in a line of text or a table's cell. Nothing here
 * dies or prints, so threads may call it. */
#ifndef SHEAF_CLI_DECIMAL_H
#define SHEAF_CLI_DECIMAL_H

#include "number.h"

typedef struct number_rules {
    sheaf_type type;
    conversion how;      /* unless it may round, an integer must be held exactly */
    bool nan_is_missing; /* so that an integer type can take it */
} number_rules;

typedef enum parse_result { PARSED, MISSING, NOT_A_NUMBER, TOO_LARGE, ROUNDED } parse_result;

/* The text needs no terminator, and has no padding. */
parse_result parse_number(const char *text, size_t length, const number_rules *rules,
                          void *element);

/* The same for only the usual forms, which need no further look. */
bool parse_plain_number(const char *text, size_t length, const number_rules *rules, void *element);

/* What to say of text that was not parsed, as the rest of a sentence that begins with it. */
typedef struct cause_text {
    char text[128];
} cause_text;

cause_text cause_of(parse_result result, sheaf_type type);

/* How much of a terminated text is a number. */
size_t number_length(const char *text);

/* Whether it is all digits, and fits. */
bool parse_whole_number(const char *text, size_t *value);

/* Finds the type for a column of text: i64 if that holds every number, or else f64. Keys are
 * strings unless each prints again just as it is written, so 007 stays 007. */
typedef struct type_survey {
    bool nan_is_missing, may_be_strings;
    bool has_real, has_nan, has_wide_integer, has_string;
} type_survey;

void survey_take(type_survey *s, const char *text, size_t length);
void survey_merge(type_survey *s, const type_survey *other);
bool survey_is_settled(const type_survey *s);
sheaf_type survey_type(const type_survey *s);

#endif
