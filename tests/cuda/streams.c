/* The stand-in's streams and events. A step runs as late as it may, so that a missing wait
 * shows. */
#include <stdlib.h>
#include <string.h>

#include "stand_in.h"

typedef struct queued {
    struct queued *next;
    void (*step)(void *data);
    max_align_t data[];
} queued;

struct CUstream_st {
    CUcontext context;
    queued *first, *last;
    size_t enqueued, done;
};

/* The point in a stream at which it was last recorded. */
struct CUevent_st {
    CUstream stream;
    size_t steps;
};

static CUstream resolved(CUstream stream)
{
    static struct CUstream_st default_streams[MOST_CARDS];
    return !stream || stream == CU_STREAM_LEGACY || stream == CU_STREAM_PER_THREAD
               ? &default_streams[current_card()]
               : stream;
}

void enqueue(CUstream stream, void (*step)(void *data), const void *data, size_t size)
{
    queued *q = new_object(sizeof *q + size);
    stream = resolved(stream);
    q->step = step;
    memcpy(q->data, data, size);
    *(stream->first ? &stream->last->next : &stream->first) = q;
    stream->last = q;
    stream->enqueued++;
}

static void run_until(void *point)
{
    CUevent event = point;
    for (CUstream s = event->stream; s && s->done < event->steps; s->done++) {
        queued *q = s->first;
        s->first = q->next;
        q->step(q->data);
        free_object(q);
    }
}

CUresult cuStreamCreate(CUstream *stream, unsigned flags)
{
    ENTER();
    *stream = new_object(sizeof **stream);
    (*stream)->context = current_context();
    return CUDA_SUCCESS;
}

CUresult cuStreamDestroy(CUstream stream)
{
    LOCK();
    for (queued *q; (q = stream->first); free_object(q)) {
        if (q->step != run_until)
            die("a stream is destroyed with work that nothing waited for");
        stream->first = q->next;
    }
    return free_object(stream);
}

CUresult cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    *context = stream->context;
    return call_fails() ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

/* A wait that fails means that the work has died, so the work first ends. */
CUresult cuEventSynchronize(CUevent event)
{
    LOCK();
    run_until(event);
    return call_fails() ? CUDA_ERROR_LAUNCH_FAILED : CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream stream)
{
    return cuEventSynchronize(&(struct CUevent_st){resolved(stream), resolved(stream)->enqueued});
}

CUresult cuEventCreate(CUevent *event, unsigned flags)
{
    ENTER();
    *event = new_object(sizeof **event);
    return CUDA_SUCCESS;
}

CUresult cuEventDestroy(CUevent event) { return free_object(event); }

CUresult cuEventRecord(CUevent event, CUstream stream)
{
    ENTER();
    *event = (struct CUevent_st){resolved(stream), resolved(stream)->enqueued};
    return CUDA_SUCCESS;
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    ENTER();
    enqueue(stream, run_until, event, sizeof *event);
    return CUDA_SUCCESS;
}

/* Each step counts as a microsecond. */
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end)
{
    ENTER();
    *milliseconds = (float)(end->steps - start->steps) / 1000;
    return end->stream->done < end->steps ? CUDA_ERROR_NOT_READY : CUDA_SUCCESS;
}
