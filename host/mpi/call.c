#include "mpi/call.h"

#include <pthread.h>
#include <stdio.h>

#include "common/hash.h"
#include "core/checksum.h"

/* The opening message starts long enough for most calls. It grows when it must, and after every few
 * calls it is cut to the longest of them. */
enum { FIRST_LENGTH = 32768, CALLS_BETWEEN_CUTS = 16 };

static int channel_key = MPI_KEYVAL_INVALID;

static int free_channel(MPI_Comm comm, int key, void *value, void *unused)
{
    channel *ch = value;
    int finalized = 0;
    MPI_Finalized(&finalized);
    if (!finalized && ch->own != MPI_COMM_NULL)
        MPI_Comm_free(&ch->own);
    free(ch->message);
    free(ch);
    return MPI_SUCCESS;
}

static void make_channel_key(void)
{
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, free_channel, &channel_key, NULL);
}

sheaf_status call_begin(call *c, MPI_Comm comm, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    int begun = 0;
    int ended = 0;
    int is_inter = 0;
    *c = (call){.comm = comm};
    MPI_Initialized(&begun);
    MPI_Finalized(&ended);
    if (!begun || ended)
        return FAIL(SHEAF_ERR_MPI, "%s must come between MPI_Init and MPI_Finalize", name);
    if (comm == MPI_COMM_NULL)
        return FAIL(SHEAF_ERR_ARGUMENT, "%s: the communicator is null", name);
    TRY_MPI(MPI_Comm_test_inter, comm, &is_inter);
    if (is_inter)
        return FAIL(SHEAF_ERR_UNSUPPORTED, "%s does not take an intercommunicator", name);
    pthread_once(&once, make_channel_key);
    TRY_MPI(MPI_Comm_rank, comm, &c->voter.rank);
    TRY_MPI(MPI_Comm_size, comm, &c->size);
    TRY_MPI(MPI_Comm_get_attr, comm, channel_key, &c->channel, &(int){0});
    (void)snprintf(c->text, sizeof c->text, "%s", name);
    call_note(c, name, strlen(name));
    call_note(c, sheaf_version(), strlen(sheaf_version()));
    return SHEAF_OK;
}

void call_note_number(call *c, int64_t number)
{
    c->voter.print = scrambled(c->voter.print + GOLDEN) ^ (uint64_t)number;
}

void call_note(call *c, const void *bytes, size_t size)
{
    call_note_number(c, (int64_t)checksum_of(bytes, size));
}

void call_note_fn(call *c, const sheaf_fn *fn)
{
    const char *description = sheaf_fn_describe(fn);
    const size_t used = strlen(c->text);
    call_note(c, description, strlen(description));
    call_note_number(c, sheaf_fn_input_type(fn));
    call_note_number(c, (int64_t)sheaf_image_size(fn));
    if (used + 1 < sizeof c->text)
        (void)snprintf(c->text + used, sizeof c->text - used, "; %s of %s", description,
                       sheaf_type_name(sheaf_fn_input_type(fn)));
}

sheaf_status call_note_accs(call *c, sheaf_acc *const *accs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (!accs || !accs[i])
            return FAIL(SHEAF_ERR_ARGUMENT, "accumulator %zu is null", i);
        call_note_fn(c, sheaf_acc_fn(accs[i]));
    }
    return SHEAF_OK;
}

static sheaf_status vote(const call *c, bool with_images, sheaf_status status, ballot *message,
                         size_t length)
{
    const voter v = with_images ? c->voter : (voter){c->voter.rank, c->voter.print};
    ballot_box box;
    ballot_cast(&v, status, message);
    sheaf_status sent = box_open(&v, length, &box);
    if (sent == SHEAF_OK)
        sent = status_of_mpi(MPI_Allreduce(MPI_IN_PLACE, message, 1, box.type, box.op, c->comm),
                             "MPI_Allreduce");
    box_close(&box);
    TRY(sent);
    const sheaf_status outcome = ballot_outcome(message, c->text);
    return outcome != SHEAF_OK ? outcome : status;
}

sheaf_status call_agree(const call *c, sheaf_status status)
{
    return vote(c, false, status, &(ballot){0}, sizeof(ballot));
}

static sheaf_status make_channel(call *c)
{
    channel *made = zeros(1, sizeof *made);
    ballot *message = made ? zeros(FIRST_LENGTH, 1) : NULL;
    if (!message) {
        free(made);
        return SHEAF_ERR_MEMORY;
    }
    *made = (channel){MPI_COMM_NULL, message, FIRST_LENGTH, FIRST_LENGTH};
    c->channel = made;
    TRY_MPI(MPI_Comm_set_attr, c->comm, channel_key, made);
    return SHEAF_OK;
}

/* No call has succeeded while a rank lacked its channel, so the others still use the first
 * length. */
__attribute__((noinline)) static sheaf_status vote_without_channel(const call *c)
{
    ballot message[FIRST_LENGTH / sizeof(ballot)] = {0};
    return vote(c, false, SHEAF_ERR_MEMORY, message, sizeof message);
}

static sheaf_status lengthen(const call *c, size_t length)
{
    channel *ch = c->channel;
    if (length > ch->room) {
        ballot *longer = zeros(length, 1);
        const sheaf_status status = call_agree(c, longer ? SHEAF_OK : SHEAF_ERR_MEMORY);
        free(status == SHEAF_OK ? ch->message : longer);
        TRY(status);
        ch->message = longer;
        ch->room = length;
    }
    ch->length = length;
    return SHEAF_OK;
}

sheaf_status call_open(call *c, sheaf_status status)
{
    if (!c->channel && make_channel(c) != SHEAF_OK)
        return vote_without_channel(c);
    channel *ch = c->channel;
    const size_t needed = status == SHEAF_OK ? ballot_bytes(&c->voter) : sizeof(ballot);
    TRY(vote(c, status == SHEAF_OK && needed <= ch->length, status, ch->message, ch->length));
    if (needed > ch->length) {
        TRY(lengthen(c, needed));
        TRY(vote(c, true, SHEAF_OK, ch->message, ch->length));
    }
    ch->recent_most = greater(ch->recent_most, needed);
    if (++ch->recent_calls == CALLS_BETWEEN_CUTS) {
        ch->length = ch->recent_most;
        ch->recent_calls = ch->recent_most = 0;
    }
    return SHEAF_OK;
}

sheaf_status call_connect(const call *c)
{
    if (c->channel->own == MPI_COMM_NULL)
        TRY_MPI(MPI_Comm_dup, c->comm, &c->channel->own);
    return SHEAF_OK;
}

sheaf_status call_swap(const call *c, int to, const void *sent, size_t sent_size, int from,
                       void *received, size_t received_size)
{
    for (size_t done = 0; done < greater(sent_size, received_size); done += LONGEST_MESSAGE) {
        const size_t out = lesser(sent_size - lesser(done, sent_size), LONGEST_MESSAGE);
        const size_t in = lesser(received_size - lesser(done, received_size), LONGEST_MESSAGE);
        TRY_MPI(MPI_Sendrecv, out ? (const char *)sent + done : NULL, (int)out, MPI_BYTE,
                out ? to : MPI_PROC_NULL, 0, in ? (char *)received + done : NULL, (int)in, MPI_BYTE,
                in ? from : MPI_PROC_NULL, 0, c->channel->own, MPI_STATUS_IGNORE);
    }
    return SHEAF_OK;
}
