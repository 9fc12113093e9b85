/* Runs all of a function's reductions together. See common/reductions.h. */
#include "common/product.h"
#include "device/open_device.h"

/* A total kept in f32 would stop growing once the values fell below its last place, so a device
 * without doubles sums exactly instead. */
static uint32_t reduction_of(const device *d, const combiner *c)
{
    const uint32_t reduction = (uint32_t)__builtin_ctz(c->reduction);
    return reduction == REDUCE_FAST_SUM && !d->traits.info.has_f64 ? REDUCE_X : reduction;
}

static bool can_go_in_tiles(const device *d, const placed *field)
{
    const stream_layout *s = field->layout.streams;
    const sheaf_type x = s[STREAM_VALUES].kind;
    const sheaf_type y = s[STREAM_SECOND].kind;
    return d->tuning.cpu_shape && widened(x) == x && widened_in_value(y) == y &&
           is_plain_stream(field, STREAM_VALUES) && is_plain_stream(field, STREAM_SECOND) &&
           is_plain_stream(field, STREAM_INDEX);
}

static bool is_product(uint32_t reduction) { return reduction > REDUCE_X; }

static sheaf_type element_for(const reduce_pass *pass, uint32_t reduction)
{
    return pass->in_tiles && is_product(reduction) ? SHEAF_F64 : widened(pass->x);
}

static bool serves(const reduce_pass *pass, const store *s, uint32_t reduction)
{
    return pass->field_offset == s->field_offset && pass->input == s->combiner->input &&
           pass->reduced == s->combiner->reduced && pass->element == element_for(pass, reduction);
}

/* The batch as the pass reads it. */
static placed placed_for(const reduce_pass *pass, const placed *whole)
{
    const placed field = field_of(*whole, pass->field_offset, pass->input);
    placed p = field;
    for (size_t which = STREAM_VALUES; pass->reduced == REDUCED_Y && which <= STREAM_SECOND;
         which++) {
        p.buffers[which] = field.buffers[STREAM_VALUES + STREAM_SECOND - which];
        p.layout.streams[which] = field.layout.streams[STREAM_VALUES + STREAM_SECOND - which];
    }
    return p;
}

static size_t pass_for(const reduce_plan *plan, const store *s, uint32_t reduction)
{
    size_t i = 0;
    while (i < plan->pass_count && !serves(&plan->passes[i], s, reduction))
        i++;
    return i;
}

static void plan_store(const device *d, const placed *p, const store *s, reduce_plan *plan)
{
    const sheaf_type input = s->combiner->input;
    const uint32_t reduction = reduction_of(d, s->combiner);
    const size_t number = pass_for(plan, s, reduction);
    if (number == plan->pass_count) {
        reduce_pass *pass = &plan->passes[plan->pass_count++];
        *pass = (reduce_pass){s->field_offset, input, s->combiner->reduced};
        const placed read = placed_for(pass, p);
        pass->x = pass->reduced == REDUCED_Y ? read.layout.streams[STREAM_VALUES].kind : input;
        pass->in_tiles = pass->reduced != REDUCED_MAGNITUDE && can_go_in_tiles(d, &read);
        pass->element = element_for(pass, reduction);
    }
    plan->passes[number].wanted |= ONLY(reduction);
}

/* The offset of the groups' working memory in the scratch. It follows the groups' partials, unless
 * those go straight to the host. */
static size_t work_at(const reduce_plan *plan, const reduce_pass *pass, size_t ranges)
{
    return ranges > 0 || plan->groups == 1
               ? 0
               : round_up(plan->groups * pass->partial_bytes, PARTIAL_ALIGNMENT);
}

/* The working memory that each group needs. */
static size_t work_bytes(const reduce_pass *pass)
{
    return pass->in_tiles && pass->wanted >> (REDUCE_X + 1) != 0 ? PRODUCT_WORK * sizeof(double)
                                                                 : 0;
}

void plan_reductions(const device *d, const sheaf_fn *fn, const placed *p, size_t ranges,
                     reduce_plan *plan)
{
    plan->pass_count = plan->partial_bytes = plan->scratch_bytes = 0;
    plan->groups = ranges > 0 ? ranges : groups_to_fill(d, p->layout.count);
    if (p->layout.count == 0) /* the host has dropped them all, and no stream has a type */
        return;
    EACH_STATEFUL (s, fn)
        if (s->combiner->reduction)
            plan_store(d, p, s, plan);
    /* A function that only counts has no store, but still needs a pass to count what a filter
     * keeps. */
    if (fn->store_count == 0 && p->layout.is_filtered)
        plan->passes[plan->pass_count++] =
            (reduce_pass){0, fn->input, REDUCED_X, fn->input, SHEAF_I32};
    for (reduce_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        pass->partial_bytes =
            pairs_before(pass->wanted, REDUCTIONS, is_float(pass->element)) * sizeof(word_pair);
        if (ranges == 0)
            plan->groups = lesser(plan->groups, d->tuning.scratch_bytes / 8 /
                                                    (pass->partial_bytes + work_bytes(pass)));
    }
    for (reduce_pass *pass = plan->passes; pass < plan->passes + plan->pass_count; pass++) {
        pass->partials_at = plan->partial_bytes;
        plan->partial_bytes +=
            round_up(greater(ranges, 1) * pass->partial_bytes, PARTIAL_ALIGNMENT);
        plan->scratch_bytes = greater(plan->scratch_bytes, work_at(plan, pass, ranges) +
                                                               plan->groups * work_bytes(pass));
    }
}

static const char *entry_for(uint32_t wanted)
{
    return !(wanted & ~ONLY_FOLDS)     ? "reduce_folds"
           : !(wanted & ~ONLY_SUMS)    ? "reduce_sums"
           : !(wanted & ~ONLY_MOMENTS) ? "reduce_moments"
                                       : "reduce_any";
}

static sheaf_status launch_pass(device *d, batch_slot *slot, const reduce_pass *pass,
                                const placed *whole, group_ranges ranges)
{
    const reduce_plan *plan = &slot->reductions;
    const placed p = placed_for(pass, whole);
    const bool merges = work_at(plan, pass, ranges.count) > 0;
    void *scratch = d->work[SCRATCH].buffer;
    const reduce_header header = {p.layout,
                                  pass->wanted,
                                  widened_in_value(pass->x) == pass->x &&
                                      is_plain_stream(&p, STREAM_VALUES),
                                  pass->reduced == REDUCED_MAGNITUDE,
                                  ranges.count > 0,
                                  (uint64_t)ranges.at,
                                  merges ? 0 : pass->partials_at,
                                  work_at(plan, pass, ranges.count)};
    kernel_name name = {pass->in_tiles ? &reduce_tiles_program : &reduce_program, pass->element,
                        pass->in_tiles ? "reduce_tiles" : entry_for(pass->wanted)};
    TRY(enqueue_kernel(d, slot, name, plan->groups,
                       BUFFERS(INPUT_BUFFERS(&p), ranges.buffer,
                               merges ? scratch : slot->partials.buffer, scratch),
                       &header, sizeof header));
    if (!merges)
        return SHEAF_OK;
    const merge_header merging = {pass->wanted, (uint32_t)plan->groups, pass->partials_at};
    name.entry = "merge_partials";
    return enqueue_kernel(d, slot, name, pass->partial_bytes / sizeof(word_pair),
                          BUFFERS(scratch, slot->partials.buffer), &merging, sizeof merging);
}

sheaf_status launch_reductions(device *d, batch_slot *slot, const placed *p, group_ranges ranges)
{
    for (size_t i = 0; i < slot->reductions.pass_count; i++)
        TRY(launch_pass(d, slot, &slot->reductions.passes[i], p, ranges));
    return SHEAF_OK;
}

static const word_pair *partial_of(const batch_slot *slot, const reduce_pass *pass, size_t range)
{
    return (const word_pair *)(slot->returned.bytes + pass->partials_at +
                               range * pass->partial_bytes);
}

uint64_t kept_by_reductions(const batch_slot *slot, size_t range)
{
    return partial_of(slot, slot->reductions.passes, range)->first;
}

void absorb_reductions(const device *d, const batch_slot *slot, size_t range, state *into)
{
    EACH_STATEFUL (s, into->fn) {
        const combiner *c = s->combiner;
        if (!c->reduction)
            continue;
        const uint32_t reduction = reduction_of(d, c);
        const reduce_pass *pass =
            &slot->reductions.passes[pass_for(&slot->reductions, s, reduction)];
        const word_pair *partial = partial_of(slot, pass, range);
        const int64_t *own = (const int64_t *)(partial + pairs_before(pass->wanted, reduction,
                                                                      is_float(pass->element)));
        if (reduction < FIRST_SUM)
            (void)c->steps->merge(c, state_of(into, s), own);
        else
            c->steps->add_digits(c, state_of(into, s),
                                 (digit_span){own, own + CELL_DIGITS, 0,
                                              c->cell.sum.cell_count - CELL_DIGITS,
                                              partial->first});
    }
}
