/* Creates functions, composes them, and derives new ones from them. */
#include "core/fn.h"

#include <stdio.h>
#include <string.h>

#include "core/arguments.h"
#include "sheaf/transport.h"

static void combiner_release(combiner *c)
{
    if (atomic_fetch_sub(&c->references, 1) == 1)
        release(c);
}

sheaf_fn *fn_retain(const sheaf_fn *fn)
{
    sheaf_fn *shared = (sheaf_fn *)fn;
    atomic_fetch_add(&shared->references, 1);
    return shared;
}

void sheaf_fn_free(sheaf_fn *fn)
{
    if (!fn || atomic_fetch_sub(&fn->references, 1) > 1)
        return;
    for (size_t i = 0; i < fn->part_count; i++)
        combiner_release(fn->parts[i].combiner);
    release(fn->description);
    release(fn);
}

sheaf_status encode_verbatim(const combiner *self, const void *state, byte_writer *out)
{
    put_bytes(out, state, self->state_size);
    return SHEAF_OK;
}

sheaf_status decode_verbatim(const combiner *self, void *state, uint64_t count, byte_reader *in)
{
    return get_bytes(in, state, self->state_size);
}

static void put_text(byte_writer *out, const char *text) { put_bytes(out, text, strlen(text)); }

static void describe_part(const sheaf_fn *fn, const part *p, byte_writer *out)
{
    char field[64];
    (void)snprintf(field, sizeof field, "field=%s@%zu", label_of(p->combiner->input).text,
                   p->field_offset);
    const char *const listed[] = {p->combiner->parameters,
                                  takes_field(fn, p->combiner) ? field : NULL,
                                  p->without_defaults ? "defaults=no" : NULL};
    bool open = false;
    put_text(out, p->combiner->name);
    for (size_t i = 0; i < sizeof listed / sizeof *listed; i++) {
        if (listed[i] && *listed[i] != '\0') {
            put_text(out, open ? "," : "(");
            put_text(out, listed[i]);
            open = true;
        }
    }
    put_text(out, open ? ")" : "");
}

static size_t describe(const sheaf_fn *fn, byte_writer out)
{
    for (size_t i = 0; i < fn->part_count; i++) {
        put_text(&out, i > 0 ? "," : "");
        describe_part(fn, &fn->parts[i], &out);
    }
    return out.size;
}

static sheaf_fn *begin_fn(sheaf_type input, size_t parts)
{
    sheaf_fn *fn = allocate(sizeof *fn + parts * (sizeof(part) + MOST_SOURCES * sizeof(store)));
    if (fn) {
        atomic_init(&fn->references, 1);
        fn->input = input;
        fn->isa = best_isa();
        fn->lacks_add_one = input == SHEAF_STRING;
        fn->stores = (store *)(fn->parts + parts);
    }
    return fn;
}

static store append_store(sheaf_fn *fn, const combiner *c, size_t field_offset)
{
    const store made = {c, fn->state_size, field_offset};
    const bool converts_input = c->tile_type != fn->input || takes_field(fn, c);
    size_t place = fn->store_count++;
    for (; place > 0 && c->is_compute_bound && !fn->stores[place - 1].combiner->is_compute_bound;
         place--)
        fn->stores[place] = fn->stores[place - 1];
    fn->stores[place] = made;
    fn->state_size += round_up(c->state_size, STATE_ALIGNMENT);
    fn->converts_input |= converts_input;
    fn->wants_second |= c->wants_second;
    fn->wants_indices |= c->wants_indices;
    fn->wants_long_tiles |= c->takes_long_tiles;
    fn->varies_in_format |= c->varies_in_format;
    fn->fallible |= c->fallible;
    fn->lacks_add_one |= converts_input || !c->add_one;
    fn->lacks_coder |= !c->steps->encode;
    fn->lacks_image |= c->custom || c->steps->destroy;
    fn->needs_packed_tiles |= !c->takes_gaps;
    return made;
}

static const store *find_equal(const sheaf_fn *fn, const combiner *source, size_t field_offset)
{
    EACH_STATEFUL (p, fn)
        if (p->field_offset == field_offset && p->combiner->input == source->input &&
            p->combiner->steps == source->steps && source->steps->equal(source, p->combiner))
            return p;
    return NULL;
}

static void append_part(sheaf_fn *fn, const part *like)
{
    const combiner *c = like->combiner;
    part *p = &fn->parts[fn->part_count++];
    *p = (part){like->combiner, like->field_offset, like->without_defaults};
    atomic_fetch_add(&p->combiner->references, 1);
    if (c->state_size > 0)
        p->stores[p->store_count++] = append_store(fn, c, p->field_offset);
    for (const combiner *source; c->steps->source && (source = c->steps->source(c, p->store_count));
         p->store_count++) {
        const store *equal = find_equal(fn, source, p->field_offset);
        p->is_repeat[p->store_count] = equal != NULL;
        p->stores[p->store_count] = equal ? *equal : append_store(fn, source, p->field_offset);
    }
    fn->has_fields |= takes_field(fn, c);
    fn->lacks_narrow_cells |= c->cell.kind == NO_NARROW_CELL || !is_number(fn->input);
    fn->custom |= c->custom;
}

static sheaf_status finish_fn(sheaf_fn *made, sheaf_fn **fn)
{
    const size_t length = describe(made, (byte_writer){0});
    /* Saved state is opened by parsing the description. */
    if (length > LONGEST_SPEC && !made->custom) {
        sheaf_fn_free(made);
        return FAIL(SHEAF_ERR_ARGUMENT, "the function takes %zu bytes as text, and the limit is %d",
                    length, LONGEST_SPEC);
    }
    made->description = allocate(length + 1);
    if (!made->description) {
        sheaf_fn_free(made);
        return SHEAF_ERR_MEMORY;
    }
    describe(made, (byte_writer){(unsigned char *)made->description, length, 0});
    *fn = made;
    return SHEAF_OK;
}

sheaf_status fn_create(const combiner *prototype, size_t size, sheaf_fn **fn)
{
    if (!fn)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: fn is null", prototype->name);
    const char *parameters = prototype->parameters ? prototype->parameters : "";
    const size_t name_size = strlen(prototype->name) + 1;
    const size_t parameters_size = strlen(parameters) + 1;
    const size_t list_size = prototype->list_length * sizeof(double);
    combiner *c = allocate(size + list_size + name_size + parameters_size);
    sheaf_fn *made = c ? begin_fn(prototype->input, 1) : NULL;
    if (!made) {
        release(c);
        return SHEAF_ERR_MEMORY;
    }
    memcpy(c, prototype, size);
    char *texts = (char *)c + size + list_size;
    c->list = list_size > 0 ? memcpy((char *)c + size, prototype->list, list_size) : NULL;
    c->name = memcpy(texts, prototype->name, name_size);
    c->parameters = memcpy(texts + name_size, parameters, parameters_size);
    atomic_init(&c->references, 0);
    c->tile_type = c->tile_type ? c->tile_type : c->input;
    append_part(made, &(part){.combiner = c});
    return finish_fn(made, fn);
}

sheaf_status sheaf_fn_compose(sheaf_fn *const *fns, size_t count, sheaf_fn **fn)
{
    REQUIRE(fns);
    REQUIRE(fn);
    size_t parts = 0;
    for (size_t i = 0; i < count && parts <= SHEAF_MAX_PARTS; i++) {
        if (!fns[i])
            return FAIL(SHEAF_ERR_ARGUMENT, "function %zu of the composition is null", i);
        if (fns[i]->input != fns[0]->input)
            return FAIL(SHEAF_ERR_ARGUMENT, "cannot compose %s of %s with %s of %s",
                        fns[0]->description, label_of(fns[0]->input).text, fns[i]->description,
                        label_of(fns[i]->input).text);
        parts += fns[i]->part_count;
    }
    if (parts == 0 || parts > SHEAF_MAX_PARTS)
        return FAIL(SHEAF_ERR_ARGUMENT, "a composition needs from 1 to %d parts", SHEAF_MAX_PARTS);

    sheaf_fn *made = begin_fn(fns[0]->input, parts);
    if (!made)
        return SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < fns[i]->part_count; j++)
            append_part(made, &fns[i]->parts[j]);
    return finish_fn(made, fn);
}

sheaf_status fn_derive(const sheaf_fn *inner, sheaf_type input, size_t offset,
                       bool without_defaults, sheaf_fn **fn)
{
    sheaf_fn *made = begin_fn(input, inner->part_count);
    if (!made)
        return SHEAF_ERR_MEMORY;
    for (size_t i = 0; i < inner->part_count; i++) {
        part p = inner->parts[i];
        p.field_offset += offset;
        p.without_defaults |= without_defaults;
        append_part(made, &p);
    }
    return finish_fn(made, fn);
}

sheaf_status sheaf_fn_of_field(const sheaf_fn *inner, sheaf_type record, size_t offset,
                               sheaf_fn **fn)
{
    REQUIRE(inner);
    REQUIRE(fn);
    TRY(require_element(inner->input, "a function of a field"));
    if (!is_record(record))
        return FAIL(SHEAF_ERR_ARGUMENT, "only records have fields, not %s", label_of(record).text);
    if (offset > width_of(record) || width_of(inner->input) > width_of(record) - offset)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s at offset %zu does not fit in a record of %zu bytes",
                    label_of(inner->input).text, offset, width_of(record));
    return fn_derive(inner, record, offset, false, fn);
}

sheaf_status sheaf_fn_without_defaults(const sheaf_fn *inner, sheaf_fn **fn)
{
    REQUIRE(inner);
    REQUIRE(fn);
    return fn_derive(inner, inner->input, 0, true, fn);
}

bool fn_equal(const sheaf_fn *a, const sheaf_fn *b)
{
    if (a == b)
        return true;
    if (a->input != b->input || a->part_count != b->part_count ||
        strcmp(a->description, b->description) != 0)
        return false;
    for (size_t i = 0; i < a->part_count; i++) {
        const combiner *ours = a->parts[i].combiner;
        const combiner *theirs = b->parts[i].combiner;
        if (ours->steps != theirs->steps ||
            (ours->steps->equal && !ours->steps->equal(ours, theirs)))
            return false;
    }
    return true;
}

int sheaf_fn_equal(const sheaf_fn *a, const sheaf_fn *b) { return a && b && fn_equal(a, b); }

sheaf_status fn_check_mergeable(const sheaf_fn *fn, const sheaf_fn *other)
{
    if (!fn_equal(fn, other))
        return FAIL(SHEAF_ERR_MISMATCH, "cannot merge %s of %s into a different function, %s of %s",
                    other->description, label_of(other->input).text, fn->description,
                    label_of(fn->input).text);
    return SHEAF_OK;
}

sheaf_status fn_part(const sheaf_fn *fn, size_t number, const part **found)
{
    if (number >= fn->part_count)
        return FAIL(SHEAF_ERR_ARGUMENT, "there is no part %zu: the parts of %s are 0 to %zu",
                    number, fn->description, fn->part_count - 1);
    *found = &fn->parts[number];
    return SHEAF_OK;
}

const char *sheaf_fn_describe(const sheaf_fn *fn) { return fn ? fn->description : NULL; }
sheaf_type sheaf_fn_input_type(const sheaf_fn *fn) { return fn ? fn->input : 0; }
size_t sheaf_fn_part_count(const sheaf_fn *fn) { return fn ? fn->part_count : 0; }
int sheaf_fn_wants_second(const sheaf_fn *fn) { return fn && fn->wants_second; }

int sheaf_fn_part_wants_second(const sheaf_fn *fn, size_t part)
{
    bool wants = false;
    for (size_t i = 0; part < sheaf_fn_part_count(fn) && i < fn->parts[part].store_count; i++)
        wants |= fn->parts[part].stores[i].combiner->wants_second;
    return wants;
}

const char *sheaf_fn_part_name(const sheaf_fn *fn, size_t part)
{
    return part < sheaf_fn_part_count(fn) ? fn->parts[part].combiner->name : NULL;
}

sheaf_type sheaf_fn_part_type(const sheaf_fn *fn, size_t part)
{
    return part < sheaf_fn_part_count(fn) ? fn->parts[part].combiner->output : 0;
}

size_t sheaf_fn_part_length(const sheaf_fn *fn, size_t part)
{
    return part < sheaf_fn_part_count(fn) ? fn->parts[part].combiner->most_results : 0;
}
