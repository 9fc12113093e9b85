/* The counts place each target rank in one bucket: its *bracket*. If the bracket is one key wide,
 * or the sample has all its values, the answer is known. Otherwise a range of the sorted sample
 * very likely surrounds the answer, and the next pass has cuts at the ends of that range. The
 * sample only chooses the cuts, so a bad sample costs a pass and never changes a result. */
#include "selection/narrowing.h"

#include <math.h>

enum {
    USUAL_FINE_CUTS = 8192, /* in all, but within the next two limits for each target */
    FEWEST_CUTS_PER_TARGET = 12,
    MOST_CUTS_PER_TARGET = 128,
    SAMPLES_PER_TARGET = 24, /* enough to narrow a bracket severalfold */
    FIRST_FINE_PASS = 2,
    MOST_STALLED_PASSES = 64 /* with unchanged input, a bracket halves within a few passes */
};

static const double range_deviations = 3;

typedef struct bracket {
    int64_t least, greatest;
    uint64_t below, count;
    char *sample;
    size_t sampled;
    const target_rank *targets;
    size_t target_count;
} bracket;

/* The first and last positions of a range in a bracket's sorted sample. They may lie outside the
 * sample, and then stand for the ends of the bracket. */
typedef struct sample_range {
    int64_t first, last;
    size_t target_count;
} sample_range;

typedef struct planner {
    search *search;
    const cpu_kernels *kernels;
    size_t width;
    int64_t min_key, max_key; /* the least and greatest keys of this width */
    size_t open_targets;
    uint64_t open_bits;      /* as in `search` */
    double values_in_ranges; /* the expected count of values in all the sample ranges */
    bool cuts_finely;
    double room_left;
    bool wants_any;
    size_t cut_count;
    buffer cuts, wanted;
} planner;

typedef sheaf_status bracket_visitor(planner *p, const bracket *b);

static int64_t sampled_key(const planner *p, const bracket *b, int64_t place)
{
    return place < 0                      ? b->least
           : place >= (int64_t)b->sampled ? b->greatest
                                          : integer_at(b->sample, p->width, (size_t)place);
}

static bool has_answers(const bracket *b)
{
    return b->least == b->greatest || b->sampled == b->count;
}

static sample_range range_around(const bracket *b, size_t number)
{
    const double share = ((double)(b->targets[number].index - b->below) + 0.5) / (double)b->count;
    const double place = share * (double)b->sampled;
    const double reach = range_deviations * sqrt(place * (1 - share)) + 2;
    return (sample_range){(int64_t)floor(place - reach), (int64_t)(place + reach), 1};
}

/* The sample range of that target, joined with those of later targets that overlap it. */
static sample_range joined_ranges_from(const bracket *b, size_t number)
{
    sample_range joined = range_around(b, number);
    for (; number + joined.target_count < b->target_count; joined.target_count++) {
        const sample_range next = range_around(b, number + joined.target_count);
        if (next.first > joined.last)
            break;
        joined.last = next.last > joined.last ? next.last : joined.last;
    }
    return joined;
}

static double values_in(const bracket *b, sample_range range)
{
    return (double)b->count *
           fmin(1, (double)(range.last - range.first) / (double)(b->sampled + 1));
}

static sheaf_status answer_or_measure(planner *p, const bracket *b)
{
    if (!has_answers(b)) {
        p->open_targets += b->target_count;
        p->open_bits += b->target_count * bits_in(b->count);
        for (size_t i = 0; i < b->target_count;) {
            const sample_range range = joined_ranges_from(b, i);
            p->values_in_ranges += values_in(b, range);
            i += range.target_count;
        }
        return SHEAF_OK;
    }
    if (b->least != b->greatest)
        p->kernels->select_range(b->sample, b->sampled, b->targets->index - b->below,
                                 b->targets[b->target_count - 1].index - b->below + 1);
    for (const target_rank *a = b->targets; a < b->targets + b->target_count; a++)
        p->search->keys[a->place] =
            b->least == b->greatest ? b->least : sampled_key(p, b, (int64_t)(a->index - b->below));
    return SHEAF_OK;
}

/* Begins a bucket at the key, unless the last bucket already begins after it. */
static sheaf_status cut_at(planner *p, int64_t key, bool wanted)
{
    const int64_t last =
        p->cut_count > 0 ? integer_at(p->cuts.bytes, p->width, p->cut_count - 1) : p->min_key;
    if (key > last) {
        TRY(buffer_reserve(&p->cuts, (p->cut_count + 1) * p->width, p->cut_count * p->width));
        TRY(buffer_reserve(&p->wanted, p->cut_count + 2, p->cut_count + 1));
        set_integer(p->cuts.bytes, p->width, p->cut_count++, key);
    }
    if (key >= last)
        p->wanted.bytes[p->cut_count] = (char)wanted;
    return SHEAF_OK;
}

static sheaf_status cut_after(planner *p, int64_t key, bool wanted)
{
    return key < p->max_key ? cut_at(p, key + 1, wanted) : SHEAF_OK;
}

/* A key that repeats in the sample gets a bucket to itself. Such a bucket needs no sample, however
 * many values it has. */
static sheaf_status cut_at_place(planner *p, const bracket *b, int64_t place, bool wanted)
{
    const int64_t key = sampled_key(p, b, place);
    const bool alone = place >= 0 && (key == b->least || key == sampled_key(p, b, place + 1));
    TRY(cut_at(p, key, wanted && !alone));
    return alone ? cut_after(p, key, wanted) : SHEAF_OK;
}

/* Whether the next pass should sample a bucket. When the sample is too small for all the targets,
 * the later ones wait for another pass. The first bucket is always sampled. */
static bool claim_sample_room(planner *p, double values, double targets)
{
    const bool first = !p->wants_any;
    p->wants_any = true;
    p->room_left -= fmin(values, SAMPLES_PER_TARGET * targets);
    return first || p->room_left >= 0;
}

static sheaf_status cut_range(planner *p, const bracket *b, sample_range range)
{
    const double values = values_in(b, range);
    const int64_t first = range.first < 0 ? -1 : range.first;
    const int64_t last = range.last < (int64_t)b->sampled ? range.last : (int64_t)b->sampled;
    const double targets = (double)range.target_count;
    const double fine =
        fmin(fmax(USUAL_FINE_CUTS * values / p->values_in_ranges, FEWEST_CUTS_PER_TARGET * targets),
             MOST_CUTS_PER_TARGET * targets);
    const int64_t pieces = p->cuts_finely ? (int64_t)fmin(fine + 2, (double)(last - first)) : 1;
    for (int64_t piece = 0; piece < pieces; piece++)
        TRY(cut_at_place(p, b, first + (last - first) * piece / pieces,
                         claim_sample_room(p, values / (double)pieces, targets / (double)pieces)));
    const int64_t end = sampled_key(p, b, last);
    if (last > 0 && end == sampled_key(p, b, last - 1))
        TRY(cut_at(p, end, false));
    return cut_after(p, end, false);
}

static sheaf_status cut_bracket(planner *p, const bracket *b)
{
    if (has_answers(b))
        return SHEAF_OK;
    const int64_t first = range_around(b, 0).first;
    const int64_t last = range_around(b, b->target_count - 1).last;
    p->kernels->select_range(b->sample, b->sampled, first < 0 ? 0 : (size_t)first,
                             lesser((size_t)last + 1, b->sampled));
    TRY(cut_at(p, b->least, false));
    for (size_t i = 0; i < b->target_count;) {
        const sample_range range = joined_ranges_from(b, i);
        TRY(cut_range(p, b, range));
        i += range.target_count;
    }
    return cut_after(p, b->greatest, false);
}

static sheaf_status keep_open_targets(planner *p, const bracket *b)
{
    if (!has_answers(b)) {
        memmove(p->search->targets + p->open_targets, b->targets,
                b->target_count * sizeof *b->targets);
        p->open_targets += b->target_count;
    }
    return SHEAF_OK;
}

typedef struct pass_result {
    pass_plan plan;
    const pass_state *state;
    uint64_t *sampled; /* how many keys of each bucket the sample has */
} pass_result;

static sheaf_status each_bracket(planner *p, const pass_result *result, bracket_visitor *visit)
{
    const target_rank *const end = p->search->targets + p->search->target_count;
    bracket b = {.sample = result->state->sample.bytes, .targets = p->search->targets};
    for (size_t c = 0; c <= result->plan.cut_count; c++) {
        b.least = c > 0 ? integer_at(result->plan.cuts, p->width, c - 1) : p->min_key;
        b.greatest = c < result->plan.cut_count ? integer_at(result->plan.cuts, p->width, c) - 1
                                                : p->max_key;
        b.count = result->state->counts[c];
        b.sampled = result->sampled[c];
        if (b.sampled > b.count)
            return CORRUPT("a selection's sample has more values than were counted");
        for (b.target_count = 0; b.targets + b.target_count < end &&
                                 b.targets[b.target_count].index < b.below + b.count;)
            b.target_count++;
        if (b.target_count > 0)
            TRY(visit(p, &b));
        b.targets += b.target_count;
        b.below += b.count;
        if (b.sampled > 0)
            b.sample += b.sampled * p->width;
    }
    return SHEAF_OK;
}

/* With unchanged input, a target's bracket lies within its bracket of the pass before, so the open
 * bits never rise. Refusing a rise, and a long stall, bounds the passes for any input. */
static sheaf_status check_progress(const planner *p, size_t pass)
{
    const search *s = p->search;
    if (pass == 0 || p->open_bits < s->open_bits ||
        (p->open_bits == s->open_bits && pass - s->last_progress < MOST_STALLED_PASSES))
        return SHEAF_OK;
    return FAIL(SHEAF_ERR_MISMATCH, "the input changed between the passes of a selection");
}

static sheaf_status plan_next(planner *p, const pass_result *result, uint64_t values,
                              sheaf_fn **next)
{
    search *s = p->search;
    pass_plan plan = {result->plan.pass + 1, s->min_sample, s->max_sample};
    TRY(each_bracket(p, result, answer_or_measure));
    if (p->open_targets > 0) {
        TRY(check_progress(p, result->plan.pass));
        p->room_left = 0.9 * (double)sample_capacity(&plan, values);
        p->cuts_finely = p->values_in_ranges > p->room_left || plan.pass > FIRST_FINE_PASS;
        TRY(buffer_reserve(&p->wanted, 1, 0));
        *p->wanted.bytes = false;
        TRY(each_bracket(p, result, cut_bracket));
        plan.cut_count = p->cut_count;
        plan.cuts = p->cuts.bytes;
        plan.wanted = (const uint8_t *)p->wanted.bytes;
        TRY(bucket_pass_create(s->type, &plan, next));
    }
    return SHEAF_OK;
}

sheaf_status plan_next_pass(search *s, sheaf_acc *counted, sheaf_acc **next)
{
    const size_t width = width_of(widened(s->type));
    pass_state *state = state_of(counted->state, counted->fn->stores);
    pass_result result = {pass_plan_of(counted->fn), state};
    planner p = {s, key_kernels_for(counted->fn->isa, widened(s->type)), width,
                 width == sizeof(int32_t) ? INT32_MIN : INT64_MIN,
                 width == sizeof(int32_t) ? INT32_MAX : INT64_MAX};
    sheaf_fn *fn = NULL;
    result.sampled = allocate((result.plan.cut_count + 1) * sizeof *result.sampled);
    if (!result.sampled)
        return SHEAF_ERR_MEMORY;
    const size_t arranged =
        state->kept == 0
            ? 0
            : p.kernels->classify(state->sample.bytes, state->kept, result.plan.cuts,
                                  result.plan.cut_count, result.plan.wanted, result.sampled);
    sheaf_status status = arranged == state->kept
                              ? plan_next(&p, &result, counted->state->count, &fn)
                              : CORRUPT("a selection's sample has values that it did not want");
    if (status == SHEAF_OK && fn)
        status = sheaf_acc_create(fn, next);
    if (status == SHEAF_OK) {
        p.open_targets = 0;
        status = each_bracket(&p, &result, keep_open_targets);
        s->target_count = p.open_targets;
        if (p.open_bits != s->open_bits)
            s->last_progress = result.plan.pass;
        s->open_bits = p.open_bits;
    }
    sheaf_fn_free(fn);
    buffer_release(&p.cuts);
    buffer_release(&p.wanted);
    release(result.sampled);
    return status;
}
