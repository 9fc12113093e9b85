#include "dispatch/pool.h"

void pool_fill(pool *p, uint64_t count)
{
    pthread_mutex_init(&p->lock, NULL);
    p->spans[0] = (span){0, count};
    p->span_count = 1;
    atomic_init(&p->left, count);
}

void pool_destroy(pool *p) { pthread_mutex_destroy(&p->lock); }

span pool_claim(pool *p, uint64_t most)
{
    span claimed = {0, 0};
    pthread_mutex_lock(&p->lock);
    if (p->span_count > 0) {
        span *last = &p->spans[p->span_count - 1];
        claimed = (span){last->begin, lesser(most, last->count)};
        *last = (span){last->begin + claimed.count, last->count - claimed.count};
        p->span_count -= last->count == 0;
        p->left -= claimed.count;
    }
    pthread_mutex_unlock(&p->lock);
    return claimed;
}

void pool_hand_back(pool *p, span s)
{
    if (s.count == 0)
        return;
    pthread_mutex_lock(&p->lock);
    p->spans[p->span_count++] = s;
    p->left += s.count;
    pthread_mutex_unlock(&p->lock);
}
