#include "print.h"

#include <ctype.h>
#include <inttypes.h>

void print_json_string(const char *text)
{
    putchar('"');
    put_escaped(stdout, text, strlen(text), true);
    putchar('"');
}

static void put(const char *text) { (void)fputs_unlocked(text, stdout); }

static void print_value(sheaf_type type, const unsigned char *value, bool json)
{
    const number_text t = is_number(type) ? text_of(type, value) : (number_text){"0x"};
    const bool is_quoted =
        json && (!is_number(type) || isalpha((unsigned char)t.text[t.text[0] == '-']));
    if (is_quoted)
        put("\"");
    put(t.text);
    for (size_t i = 0; !is_number(type) && i < sheaf_type_size(type); i++)
        printf("%02x", value[i]);
    if (is_quoted)
        put("\"");
}

void print_values(sheaf_type type, const void *values, size_t count, bool json)
{
    for (size_t i = 0; i < count; i++) {
        if (i > 0)
            put(json ? ", " : " ");
        print_value(type, (const unsigned char *)values + i * sheaf_type_size(type), json);
    }
}

static void print_member_json(const sheaf_member_report *r)
{
    printf("{\"name\": ");
    print_json_string(r->name);
    printf(", \"values\": %" PRIu64 ", \"bytes_to_device\": %" PRIu64
           ", \"bytes_from_device\": %" PRIu64
           ", \"kernel_seconds\": %.9f, \"transfer_seconds\": %.9f, \"failures\": %" PRIu64
           ", \"values_handed_back\": %" PRIu64 "}",
           r->values, r->bytes_to_device, r->bytes_from_device, r->kernel_seconds,
           r->transfer_seconds, r->failures, r->values_handed_back);
}

void print_report(sheaf_ctx *ctx, bool wanted, bool json)
{
    size_t members = 0;
    must_work(sheaf_ctx_member_count(ctx, &members), NULL);
    for (size_t i = 0; i < members; i++) {
        sheaf_member_report r = {.size = sizeof r};
        must_work(sheaf_ctx_report(ctx, i, &r), NULL);
        if (wanted && json) {
            printf("%s\n    ", i == 0 ? ",\n  \"report\": [" : ",");
            print_member_json(&r);
            printf("%s", i + 1 == members ? "\n  ]" : "");
        } else if (wanted && r.bytes_from_device == 0) {
            note("%s: %" PRIu64 " values", r.name, r.values);
        } else if (wanted) {
            note("%s: %" PRIu64 " values, %" PRIu64 " bytes to it, %" PRIu64
                 " bytes from it, kernels %.3f ms, transfers %.3f ms",
                 r.name, r.values, r.bytes_to_device, r.bytes_from_device, 1e3 * r.kernel_seconds,
                 1e3 * r.transfer_seconds);
        }
        if (r.failures > 0)
            note("%s failed, and others redid %" PRIu64 " values: %s", r.name, r.values_handed_back,
                 r.last_failure);
    }
}
