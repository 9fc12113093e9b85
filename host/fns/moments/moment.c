#include "fns/moments/moment.h"

#include "fns/moments/power_sum.h"

static const combiner *source(const combiner *self, size_t number)
{
    const moment *m = (const moment *)self;
    return number < m->term_count ? &m->sums[number] : NULL;
}

static sheaf_status extract(const combiner *self, const void *states, uint64_t count, results *out)
{
    const moment *m = (const moment *)self;
    total sums[MOST_SOURCES];
    for (size_t i = 0; i < m->term_count; i++) {
        const sum_form *f = &m->sums[i].cell.sum;
        const digit_span d = wide_sum_digits(f, ((const void *const *)states)[i]);
        exact_from_span(&sums[i].value, f, d);
        sums[i].special = wide_infinity_or_nan(d.infinities);
    }
    return m->finish(m, sums, count, out);
}

static const combiner_steps steps = {.extract = extract, .source = source};

sheaf_status moment_create(moment *prototype, sheaf_fn **fn)
{
    moment *m = prototype;
    TRY(require_number(m->base.input, m->base.name));
    for (const powers *p = m->terms; p < m->terms + MOST_SOURCES && p->x + p->y > 0; p++)
        m->sums[m->term_count++] = power_sum_of(*p, m->base.input);
    m->base.steps = &steps;
    m->base.most_results = 1;
    return fn_create(&m->base, sizeof *m, fn);
}
