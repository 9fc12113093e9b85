#include "harness.h"

#include "samples.h"

sheaf_ctx *ctx;
const char *ctx_spec;

static const char untouched[] = "the error from before this call";
static char attempt[512];

typedef struct owned {
    struct owned *next;
    void *thing;
    void (*destroy)(void *thing);
} owned;

static owned *owned_things;

void harness_begin(int argc, char **argv)
{
    ctx_spec = argc > 1 ? argv[1] : "cpu";
    const sheaf_status status = sheaf_ctx_create(ctx_spec, &ctx);
    printf("context %s, SHEAF_SEED=%llu\n", ctx_spec, (unsigned long long)test_seed());
    if (status != SHEAF_OK) {
        printf("%s\n", sheaf_last_error());
        exit(status == SHEAF_ERR_UNSUPPORTED ? SKIPPED : EXIT_FAILURE);
    }
    if (argc > 2)
        cmocka_set_test_filter(argv[2]);
}

int harness_end(int failures)
{
    sheaf_ctx_free(ctx);
    return failures > 0;
}

int test_begin(void **state)
{
    restart_random();
    attempt[0] = '\0';
    return 0;
}

int test_end(void **state)
{
    while (owned_things) {
        owned *first = owned_things;
        owned_things = first->next;
        first->destroy(first->thing);
        free(first);
    }
    return 0;
}

void trying(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(attempt, sizeof attempt, format, arguments);
    va_end(arguments);
}

void mark_last_error(void) { (void)sheaf_fail(SHEAF_OK, untouched); }

void expect_success(sheaf_status actual, const char *file, int line)
{
    expect_status(actual, SHEAF_OK, untouched, file, line);
}

void expect_status(sheaf_status actual, sheaf_status expected, const char *fragment,
                   const char *file, int line)
{
    if (actual == expected && (!fragment || strstr(sheaf_last_error(), fragment)))
        return;
    print_error("status %d, expected %d; last error: %s\n%s\n", actual, expected,
                sheaf_last_error(), attempt);
    _fail(file, line);
}

void expect_same(number actual, number expected, const char *file, int line)
{
    if ((actual == expected || (isnan(actual) && isnan(expected))) &&
        !signbit(actual) == !signbit(expected))
        return;
    print_error("got %.21Lg, expected %.21Lg\n%s\n", actual, expected, attempt);
    _fail(file, line);
}

bool has_cpu(void) { return strncmp(ctx_spec, "cpu", 3) == 0; }

sheaf_member_report report_of(sheaf_ctx *of, size_t member)
{
    sheaf_member_report report = {sizeof report};
    OK(sheaf_ctx_report(of, member, &report));
    return report;
}

void *own(void *thing, void (*destroy)(void *))
{
    owned *entry = malloc(sizeof *entry);
    if (!entry || !thing)
        abort();
    *entry = (owned){owned_things, thing, destroy};
    owned_things = entry;
    return thing;
}

static void free_fn(void *fn) { sheaf_fn_free(fn); }
static void free_acc(void *acc) { sheaf_acc_free(acc); }
static void free_ctx(void *made) { sheaf_ctx_free(made); }

void *scratch(size_t bytes) { return own(calloc(bytes ? bytes : 1, 1), free); }
sheaf_fn *kept_fn(sheaf_fn *fn) { return own(fn, free_fn); }
sheaf_acc *kept_acc(sheaf_acc *acc) { return own(acc, free_acc); }
sheaf_ctx *kept_ctx(sheaf_ctx *made) { return own(made, free_ctx); }

sheaf_ctx *context(const char *spec)
{
    sheaf_ctx *made = NULL;
    OK(sheaf_ctx_create(spec, &made));
    return kept_ctx(made);
}

sheaf_fn *parsed(const char *spec, sheaf_type type)
{
    sheaf_fn *fn = NULL;
    OK(sheaf_fn_parse(spec, type, &fn));
    return kept_fn(fn);
}

sheaf_acc *empty_acc(const sheaf_fn *fn)
{
    sheaf_acc *acc = NULL;
    OK(sheaf_acc_create(fn, &acc));
    return kept_acc(acc);
}

sheaf_acc *acc_with(const char *spec, sheaf_view values, const sheaf_add_options *options)
{
    sheaf_acc *acc = empty_acc(parsed(spec, values.type));
    OK(options ? sheaf_acc_add_with(ctx, acc, values, options) : sheaf_acc_add(ctx, acc, values));
    return acc;
}

sheaf_acc *acc_of(const char *spec, sheaf_view values) { return acc_with(spec, values, NULL); }

sheaf_output room_for(sheaf_type type, size_t count)
{
    return (sheaf_output){type, scratch(count * sheaf_type_size(type)), count, 0};
}

sheaf_output extracted(const sheaf_acc *acc, size_t part)
{
    const sheaf_type type = sheaf_fn_part_type(sheaf_acc_fn(acc), part);
    sheaf_output out = room_for(type, sheaf_fn_part_length(sheaf_acc_fn(acc), part));
    OK(sheaf_acc_extract_part(acc, part, &out));
    return out;
}

saved encoded(const sheaf_acc *acc)
{
    saved s = {NULL, 0};
    FAILS(SHEAF_ERR_CAPACITY, "takes", sheaf_acc_encode(acc, NULL, 0, &s.size));
    s.bytes = scratch(s.size);
    OK(sheaf_acc_encode(acc, s.bytes, s.size, &s.size));
    return s;
}

void assert_same_state(const sheaf_acc *a, const sheaf_acc *b)
{
    const saved ours = encoded(a);
    const saved theirs = encoded(b);
    if (ours.size != theirs.size || memcmp(ours.bytes, theirs.bytes, ours.size) != 0)
        fail_msg("the states of %s differ\n%s", sheaf_fn_describe(sheaf_acc_fn(a)), attempt);
}

void assert_same_results(const sheaf_acc *a, const sheaf_acc *b)
{
    SAME(sheaf_acc_count(a), sheaf_acc_count(b));
    for (size_t part = 0; part < sheaf_fn_part_count(sheaf_acc_fn(a)); part++) {
        const sheaf_output theirs = extracted(b, part);
        assert_results(a, part, sheaf_array(theirs.type, theirs.data, theirs.count));
    }
}

number result(const sheaf_acc *acc, size_t part)
{
    const sheaf_output out = extracted(acc, part);
    SAME(out.count, 1);
    return element(out.type, out.data, 0);
}

number combined(const char *spec, sheaf_view values) { return result(acc_of(spec, values), 0); }

void assert_results(const sheaf_acc *acc, size_t part, sheaf_view expected)
{
    const sheaf_output out = extracted(acc, part);
    SAME(out.count, expected.shape[0]);
    for (size_t i = 0; i < out.count; i++)
        SAME(element(out.type, out.data, i), element(expected.type, expected.data, i));
}
