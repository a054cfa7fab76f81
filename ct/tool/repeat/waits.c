#include "tool/repeat/waits.h"

#include "pub_tool_libcassert.h"

static Runners waiting;

Wait waits_until(ThreadId tid, Time deadline)
{
    return (Wait){.deadline = deadline, .interrupting = signals_unblocked(tid)};
}

void waits_begin(Runner *runner, Wait *wait)
{
    tl_assert(!runner->wait);
    wait->end = WAIT_GOES_ON;
    runner->wait = wait;
    array_push(&waiting, runner);
}

void waits_end(Runner *runner, WaitEnd end)
{
    runner->wait->end = end;
    runner->wait = NULL;
    runners_take_out(&waiting, runner);
    runners_enqueue(runner);
}

const Runners *waits_all(void)
{
    return &waiting;
}

static Runner *first_to_time_out(void)
{
    Runner *first = NULL;
    for (size_t i = 0; i < waiting.count; i++)
        if (!first || waiting.items[i]->wait->deadline < first->wait->deadline)
            first = waiting.items[i];
    return first;
}

Time waits_earliest_deadline(void)
{
    return waiting.count ? first_to_time_out()->wait->deadline : NEVER;
}

void waits_list_descriptors(PollList *list)
{
    for (size_t i = 0; i < waiting.count; i++)
        for (size_t each = 0; each < waiting.items[i]->wait->descriptor_count; each++)
            array_push(list, waiting.items[i]->wait->descriptors[each]);
}

void waits_look(void)
{
    static PollList list;
    list.count = 0;
    waits_list_descriptors(&list);
    /* If the kernel refuses so long a list, each thread looks for itself. */
    bool is_refused = list.count && LINUX_CALL(poll, (UWord)list.items, list.count, 0) < 0;
    const struct vki_pollfd *next = list.items;
    for (size_t i = 0; i < waiting.count;) {
        const Wait *wait = waiting.items[i]->wait;
        bool is_over = wait->is_over && wait->is_over(wait);
        for (size_t each = 0; each < wait->descriptor_count; each++, next++)
            is_over |= is_refused || next->revents;
        if (is_over)
            waits_end(waiting.items[i], WAIT_WOKEN);
        else
            i++;
    }
    while (waits_earliest_deadline() <= clocks_now())
        waits_end(first_to_time_out(), WAIT_TIMED_OUT);
}

static bool can_take(const Runner *runner, Int signal)
{
    return signal_bit(signal) & (runner->wait ? runner->wait->interrupting : signals_unblocked(runner->tid));
}

Runner *waits_choose_receiver(Int signal, Runner *preferred)
{
    if (can_take(preferred, signal))
        return preferred;
    const Runners *all = runners_all();
    for (size_t i = 0; i < all->count; i++)
        if (can_take(all->items[i], signal))
            return all->items[i];
    return NULL;
}

void waits_nudge(Runner *runner)
{
    if (runner->wait)
        runners_enqueue(runner);
}

void waits_nudge_for(SignalSet signals)
{
    if (runners_main()->wait && runners_main()->wait->interrupting & signals)
        waits_nudge(runners_main());
    for (size_t i = 0; i < waiting.count; i++)
        if (waiting.items[i]->wait->interrupting & signals)
            waits_nudge(waiting.items[i]);
}
