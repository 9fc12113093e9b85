/* What every test program shares. Its first argument is the context to test. */
#ifndef SHEAF_TESTS_HARNESS_H
#define SHEAF_TESTS_HARNESS_H

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "sheaf/sheaf.h"

#define COUNT(array) (sizeof(array) / sizeof(__typeof__(*(array))))
#define ARRAY(type, c_type, ...)                     \
    sheaf_array(type, (const c_type[]){__VA_ARGS__}, \
                sizeof((const c_type[]){__VA_ARGS__}) / sizeof(c_type))
#define F64S(...) ARRAY(SHEAF_F64, double, __VA_ARGS__)
#define F32S(...) ARRAY(SHEAF_F32, float, __VA_ARGS__)
#define I64S(...) ARRAY(SHEAF_I64, int64_t, __VA_ARGS__)
#define I32S(...) ARRAY(SHEAF_I32, int32_t, __VA_ARGS__)

/* The four types that have kernels of their own, and then all the numbers. */
#define EACH_TYPE(type) for (sheaf_type type = SHEAF_I32; (type) <= SHEAF_F64; (type)++)
#define EACH_NUMBER(type) \
    for (sheaf_type type = SHEAF_I32; (type) <= SHEAF_F16; (type) += (type) == SHEAF_U8 ? 2 : 1)

/* A call that succeeds must also leave the last error as it was. */
#define OK(call) (mark_last_error(), expect_success(call, __FILE__, __LINE__))
/* The message must contain the fragment. */
#define FAILS(status, fragment, call) expect_status(call, status, fragment, __FILE__, __LINE__)
/* The same value and the same sign, even of a zero or a NaN. */
#define SAME(actual, expected) expect_same(actual, expected, __FILE__, __LINE__)

#define RUN_TESTS(...)                                                 \
    int main(int argc, char **argv)                                    \
    {                                                                  \
        const struct CMUnitTest tests[] = {__VA_ARGS__};               \
        harness_begin(argc, argv);                                     \
        return harness_end(cmocka_run_group_tests(tests, NULL, NULL)); \
    }
#define TEST(name) cmocka_unit_test_setup_teardown(name, test_begin, test_end)

enum { SKIPPED = 77 }; /* the exit code that tells ctest so */

/* It holds any element exactly. */
typedef long double number;

extern sheaf_ctx *ctx;
extern const char *ctx_spec;

void harness_begin(int argc, char **argv);
int harness_end(int failures);
int test_begin(void **state);
int test_end(void **state);
void expect_status(sheaf_status actual, sheaf_status expected, const char *fragment,
                   const char *file, int line);
void mark_last_error(void);
void expect_success(sheaf_status actual, const char *file, int line);
void expect_same(number actual, number expected, const char *file, int line);

/* Says what the test is trying, to be shown if it fails. */
__attribute__((format(printf, 1, 2))) void trying(const char *format, ...);

bool has_cpu(void);
bool is_float(sheaf_type type);
bool is_unsigned(sheaf_type type);
/* Goes round the numbers, and gives the four with kernels twice as often as the others. */
sheaf_type nth_type(size_t n);
sheaf_member_report report_of(sheaf_ctx *of, size_t member);

/* All that these give is freed when the test ends. */
void *own(void *thing, void (*destroy)(void *));
void *scratch(size_t bytes);
sheaf_fn *kept_fn(sheaf_fn *fn);
sheaf_acc *kept_acc(sheaf_acc *acc);
sheaf_ctx *kept_ctx(sheaf_ctx *made);
sheaf_ctx *context(const char *spec);
sheaf_fn *parsed(const char *spec, sheaf_type type);
sheaf_acc *empty_acc(const sheaf_fn *fn);
sheaf_acc *acc_with(const char *spec, sheaf_view values, const sheaf_add_options *options);
sheaf_acc *acc_of(const char *spec, sheaf_view values);
sheaf_output extracted(const sheaf_acc *acc, size_t part);

typedef struct saved {
    unsigned char *bytes;
    size_t size;
} saved;

sheaf_output room_for(sheaf_type type, size_t count);

saved encoded(const sheaf_acc *acc);
void assert_same_state(const sheaf_acc *a, const sheaf_acc *b);
void assert_same_results(const sheaf_acc *a, const sheaf_acc *b);

/* An integer wraps to fit its type, and a float is rounded to nearest. */
number element(sheaf_type type, const void *data, size_t i);
void set_element(sheaf_type type, void *data, size_t i, number value);
number as_type(sheaf_type type, number value);

/* The one result of a part, in its own type. */
number result(const sheaf_acc *acc, size_t part);
number combined(const char *spec, sheaf_view values);

/* A part's results must be these values. */
void assert_results(const sheaf_acc *acc, size_t part, sheaf_view expected);

#endif
