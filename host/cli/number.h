/* Numbers as files store them, and their conversion to Sheaf's types. */
#ifndef SHEAF_CLI_NUMBER_H
#define SHEAF_CLI_NUMBER_H

#include "allocate.h"

/* A long double holds every 64-bit integer and every stored float exactly. */
typedef long double number;

typedef struct dtype {
    char kind; /* as in NumPy: b, i, u or f */
    size_t size;
} dtype;

bool is_number(sheaf_type type);
bool is_float(sheaf_type type);
dtype dtype_of(sheaf_type type);

/* The type that is stored just so, or 0. */
sheaf_type type_of(dtype d);

/* The narrowest of i32, i64, f32 and f64 for all its values, or for as many as any can hold; 0 if
 * it is not known. */
sheaf_type natural_type(dtype d);

/* The narrowest type for the values of both. */
sheaf_type common_type(sheaf_type a, sheaf_type b);

number number_load(dtype d, const void *element);

/* Only a float can round. A flag is a u8 that is 1 for every number but zero and NaN. */
typedef enum conversion { EXACTLY, MAY_ROUND, TO_FLAG } conversion;

/* False if the type cannot hold the number. */
bool number_store(number n, sheaf_type type, conversion how, void *element);

/* The shortest text that reads back to the same bits. */
typedef struct number_text {
    char text[40];
} number_text;

number_text text_of(sheaf_type type, const void *element);

#endif
