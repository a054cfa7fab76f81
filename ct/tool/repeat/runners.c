#include "tool/repeat/runners.h"

#include "tool/repeat/random.h"
#include "pub_tool_threadstate.h"

static struct {
    Runner *by_tid;
    Runners all, queue;
} runners;

Runner *runners_add(ThreadId tid)
{
    if (!runners.by_tid)
        runners.by_tid = host_allocate(VG_N_THREADS * sizeof *runners.by_tid);
    Runner *runner = &runners.by_tid[tid];
    *runner = (Runner){.tid = tid};
    array_push(&runners.all, runner);
    return runner;
}

void runners_take_out(Runners *list, const Runner *runner)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++)
        if (list->items[i] != runner)
            list->items[kept++] = list->items[i];
    list->count = kept;
}

void runners_remove(Runner *runner)
{
    runners_dequeue(runner);
    runners_take_out(&runners.all, runner);
}

const Runners *runners_all(void)
{
    return &runners.all;
}

Runner *runners_by_tid(ThreadId tid)
{
    return &runners.by_tid[tid];
}

Runner *runners_by_kernel_id(Int kernel_id)
{
    for (size_t i = 0; i < runners.all.count; i++)
        if (runners.all.items[i]->kernel_id == kernel_id)
            return runners.all.items[i];
    return NULL;
}

Runner *runners_main(void)
{
    return runners.all.items[0];
}

const Runners *runners_queue(void)
{
    return &runners.queue;
}

void runners_enqueue(Runner *runner)
{
    if (!runner->is_queued)
        array_push(&runners.queue, runner);
    runner->is_queued = true;
}

void runners_enqueue_anywhere(Runner *runner)
{
    runners_enqueue(runner);
    Runner **queue = runners.queue.items;
    size_t place = random_next(RANDOM_SCHEDULE) % runners.queue.count;
    for (size_t i = runners.queue.count - 1; i > place; i--)
        queue[i] = queue[i - 1];
    queue[place] = runner;
}

void runners_dequeue(Runner *runner)
{
    runners_take_out(&runners.queue, runner);
    runner->is_queued = false;
}

void runners_release_core(const Runner *self)
{
    VG_(release_BigLock)(self->tid, CORE_STATUS_YIELDING, "ctrace turns");
}

void runners_acquire_core(const Runner *self)
{
    VG_(acquire_BigLock)(self->tid, "ctrace turns");
}

void runners_ring(Runner *runner)
{
    __atomic_store_n(&runner->bell, 1, __ATOMIC_SEQ_CST);
    LINUX_CALL(futex, (UWord)&runner->bell, VKI_FUTEX_WAKE | VKI_FUTEX_PRIVATE_FLAG, 1);
}

Word runners_sleep(Runner *self, Time longest, Runner *other)
{
    TimePair nap = time_pair(longest, 1);
    self->bell = 0;
    runners_release_core(self);
    if (other) /* only now, so that it does not wake just to wait for the lock */
        runners_ring(other);
    Word result =
        LINUX_CALL(futex, (UWord)&self->bell, VKI_FUTEX_WAIT | VKI_FUTEX_PRIVATE_FLAG, 0, (UWord)&nap);
    runners_acquire_core(self);
    return result;
}
