/* The counts place each aim in a class: its *bracket*. If the bracket is one key wide, or the
 * sample has all of it, that is the answer. Otherwise the sample gives a *window* that very likely
 * holds the answer, and the next pass cuts around it. The sample only steers: a bad one costs a
 * pass, and never changes a result. */
#include "selection/narrowing.h"

#include <math.h>

enum {
    USUAL_FINE_CUTS = 8192, /* in all, if that gives each aim between the two numbers below */
    FEWEST_CUTS_AN_AIM = 12,
    MOST_CUTS_AN_AIM = 128,
    SAMPLE_AN_AIM = 24, /* enough to narrow a bracket severalfold */
    FIRST_FINE_PASS = 2,
    MOST_STALLED_PASSES = 64 /* with unchanged input, a bracket halves within a few passes */
};

static const double window_deviations = 3;

typedef struct bracket {
    int64_t least, greatest;
    uint64_t below, count;
    char *sample;
    size_t sampled;
    const aim *aims;
    size_t aim_count;
} bracket;

/* Places in a bracket's sample, inclusive. They may lie past its ends. */
typedef struct window {
    int64_t first, last;
    size_t aim_count;
} window;

typedef struct planner {
    search *search;
    const cpu_kernels *kernels;
    size_t width;
    int64_t bottom, top; /* the ends of the keys */
    size_t open_aims;
    uint64_t open_bits; /* as in `search` */
    double in_windows;  /* the values that are expected there */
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

static bool is_settled(const bracket *b)
{
    return b->least == b->greatest || b->sampled == b->count;
}

static window window_of(const bracket *b, size_t number)
{
    const double share = ((double)(b->aims[number].index - b->below) + 0.5) / (double)b->count;
    const double place = share * (double)b->sampled;
    const double reach = window_deviations * sqrt(place * (1 - share)) + 2;
    return (window){(int64_t)floor(place - reach), (int64_t)(place + reach), 1};
}

/* Joins the windows that overlap, from that aim's on. */
static window windows_from(const bracket *b, size_t number)
{
    window joined = window_of(b, number);
    for (; number + joined.aim_count < b->aim_count; joined.aim_count++) {
        const window next = window_of(b, number + joined.aim_count);
        if (next.first > joined.last)
            break;
        joined.last = next.last > joined.last ? next.last : joined.last;
    }
    return joined;
}

static double values_in(const bracket *b, window w)
{
    return (double)b->count * fmin(1, (double)(w.last - w.first) / (double)(b->sampled + 1));
}

static sheaf_status settle_or_measure(planner *p, const bracket *b)
{
    if (!is_settled(b)) {
        p->open_aims += b->aim_count;
        p->open_bits += b->aim_count * bits_in(b->count);
        for (size_t i = 0; i < b->aim_count;) {
            const window w = windows_from(b, i);
            p->in_windows += values_in(b, w);
            i += w.aim_count;
        }
        return SHEAF_OK;
    }
    if (b->least != b->greatest)
        p->kernels->select_range(b->sample, b->sampled, b->aims->index - b->below,
                                 b->aims[b->aim_count - 1].index - b->below + 1);
    for (const aim *a = b->aims; a < b->aims + b->aim_count; a++)
        p->search->keys[a->place] =
            b->least == b->greatest ? b->least : sampled_key(p, b, (int64_t)(a->index - b->below));
    return SHEAF_OK;
}

/* Begins a class at the key, unless one begins later. */
static sheaf_status cut_at(planner *p, int64_t key, bool wanted)
{
    const int64_t last =
        p->cut_count > 0 ? integer_at(p->cuts.bytes, p->width, p->cut_count - 1) : p->bottom;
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
    return key < p->top ? cut_at(p, key + 1, wanted) : SHEAF_OK;
}

/* A key with copies gets a class of its own, which needs no sample however many they are. */
static sheaf_status cut_at_place(planner *p, const bracket *b, int64_t place, bool wanted)
{
    const int64_t key = sampled_key(p, b, place);
    const bool alone = place >= 0 && (key == b->least || key == sampled_key(p, b, place + 1));
    TRY(cut_at(p, key, wanted && !alone));
    return alone ? cut_after(p, key, wanted) : SHEAF_OK;
}

/* When the sample is too small to serve all the aims, the later ones wait for another pass. */
static bool claim_room(planner *p, double values, double aims)
{
    const bool first = !p->wants_any;
    p->wants_any = true;
    p->room_left -= fmin(values, SAMPLE_AN_AIM * aims);
    return first || p->room_left >= 0;
}

static sheaf_status cut_window(planner *p, const bracket *b, window w)
{
    const double values = values_in(b, w);
    const int64_t first = w.first < 0 ? -1 : w.first;
    const int64_t last = w.last < (int64_t)b->sampled ? w.last : (int64_t)b->sampled;
    const double aims = (double)w.aim_count;
    const double fine =
        fmin(fmax(USUAL_FINE_CUTS * values / p->in_windows, FEWEST_CUTS_AN_AIM * aims),
             MOST_CUTS_AN_AIM * aims);
    const int64_t pieces = p->cuts_finely ? (int64_t)fmin(fine + 2, (double)(last - first)) : 1;
    for (int64_t piece = 0; piece < pieces; piece++)
        TRY(cut_at_place(p, b, first + (last - first) * piece / pieces,
                         claim_room(p, values / (double)pieces, aims / (double)pieces)));
    const int64_t end = sampled_key(p, b, last);
    if (last > 0 && end == sampled_key(p, b, last - 1))
        TRY(cut_at(p, end, false));
    return cut_after(p, end, false);
}

static sheaf_status cut_bracket(planner *p, const bracket *b)
{
    if (is_settled(b))
        return SHEAF_OK;
    const int64_t first = window_of(b, 0).first;
    const int64_t last = window_of(b, b->aim_count - 1).last;
    p->kernels->select_range(b->sample, b->sampled, first < 0 ? 0 : (size_t)first,
                             lesser((size_t)last + 1, b->sampled));
    TRY(cut_at(p, b->least, false));
    for (size_t i = 0; i < b->aim_count;) {
        const window w = windows_from(b, i);
        TRY(cut_window(p, b, w));
        i += w.aim_count;
    }
    return cut_after(p, b->greatest, false);
}

static sheaf_status keep_open_aims(planner *p, const bracket *b)
{
    if (!is_settled(b)) {
        memmove(p->search->aims + p->open_aims, b->aims, b->aim_count * sizeof *b->aims);
        p->open_aims += b->aim_count;
    }
    return SHEAF_OK;
}

typedef struct findings {
    census_plan plan;
    const census_state *state;
    uint64_t *sampled; /* of each class */
} findings;

static sheaf_status each_bracket(planner *p, const findings *f, bracket_visitor *visit)
{
    const aim *const end = p->search->aims + p->search->aim_count;
    bracket b = {.sample = f->state->sample.bytes, .aims = p->search->aims};
    for (size_t c = 0; c <= f->plan.cut_count; c++) {
        b.least = c > 0 ? integer_at(f->plan.cuts, p->width, c - 1) : p->bottom;
        b.greatest = c < f->plan.cut_count ? integer_at(f->plan.cuts, p->width, c) - 1 : p->top;
        b.count = f->state->counts[c];
        b.sampled = f->sampled[c];
        if (b.sampled > b.count)
            return CORRUPT("a selection's sample has more values than were counted");
        for (b.aim_count = 0;
             b.aims + b.aim_count < end && b.aims[b.aim_count].index < b.below + b.count;)
            b.aim_count++;
        if (b.aim_count > 0)
            TRY(visit(p, &b));
        b.aims += b.aim_count;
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

static sheaf_status plan_next(planner *p, const findings *f, uint64_t values, sheaf_fn **next)
{
    search *s = p->search;
    census_plan plan = {f->plan.pass + 1, s->least_room, s->most_room};
    TRY(each_bracket(p, f, settle_or_measure));
    if (p->open_aims > 0) {
        TRY(check_progress(p, f->plan.pass));
        p->room_left = 0.9 * (double)census_room(&plan, values);
        p->cuts_finely = p->in_windows > p->room_left || plan.pass > FIRST_FINE_PASS;
        TRY(buffer_reserve(&p->wanted, 1, 0));
        *p->wanted.bytes = false;
        TRY(each_bracket(p, f, cut_bracket));
        plan.cut_count = p->cut_count;
        plan.cuts = p->cuts.bytes;
        plan.wanted = (const uint8_t *)p->wanted.bytes;
        TRY(census_create(s->type, &plan, next));
    }
    return SHEAF_OK;
}

sheaf_status narrow(search *s, sheaf_acc *counted, sheaf_acc **next)
{
    const size_t width = width_of(widened(s->type));
    census_state *state = state_of(counted->state, counted->fn->stores);
    findings f = {census_plan_of(counted->fn), state};
    planner p = {s, key_kernels_for(counted->fn->isa, widened(s->type)), width,
                 width == sizeof(int32_t) ? INT32_MIN : INT64_MIN,
                 width == sizeof(int32_t) ? INT32_MAX : INT64_MAX};
    sheaf_fn *fn = NULL;
    f.sampled = allocate((f.plan.cut_count + 1) * sizeof *f.sampled);
    if (!f.sampled)
        return SHEAF_ERR_MEMORY;
    const size_t arranged = state->kept == 0
                                ? 0
                                : p.kernels->classify(state->sample.bytes, state->kept, f.plan.cuts,
                                                      f.plan.cut_count, f.plan.wanted, f.sampled);
    sheaf_status status = arranged == state->kept
                              ? plan_next(&p, &f, counted->state->count, &fn)
                              : CORRUPT("a selection's sample has values that it did not want");
    if (status == SHEAF_OK && fn)
        status = sheaf_acc_create(fn, next);
    if (status == SHEAF_OK) {
        p.open_aims = 0;
        status = each_bracket(&p, &f, keep_open_aims);
        s->aim_count = p.open_aims;
        if (p.open_bits != s->open_bits)
            s->last_progress = f.plan.pass;
        s->open_bits = p.open_bits;
    }
    sheaf_fn_free(fn);
    buffer_release(&p.cuts);
    buffer_release(&p.wanted);
    release(f.sampled);
    return status;
}
