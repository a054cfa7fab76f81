#include "tool/follow/faults.h"

#include "tool/code/objects.h"
#include "tool/run/features.h"
#include "tool/run/state.h"
#include "pub_tool_vkiscnums.h"

static struct {
    bool are_handled, is_taken_back;
} faults;

bool faults_are_handled(void)
{
    return faults.are_handled;
}

static bool installs_handler(UWord signal, Addr action)
{
    bool is_fault = signal == VKI_SIGSEGV || signal == VKI_SIGBUS || signal == VKI_SIGFPE;
    return is_fault && core_is_readable(action, sizeof action) && *(const Addr *)action > (Addr)VKI_SIG_IGN;
}

static void before_syscall(const Syscall *call)
{
    if (faults.are_handled || call->number != __NR_rt_sigaction ||
        !installs_handler(call->arguments[0], call->arguments[1]))
        return;
    faults.are_handled = true;
    core_discard_all();
}

const Feature faults_feature = {.before_syscall = before_syscall};

void faults_set_taken_back(bool is_taken_back)
{
    faults.is_taken_back = is_taken_back && recorder.stack;
}

void faults_shorten(Counter *segment, size_t terms, uint32_t plane)
{
    --*counter_slot(segment, plane);
    if (terms)
        ++*counter_slot(counters_intern(&recorder.counters, segment->function, segment->start, segment->terms,
                                        terms, NULL),
                        plane);
}

static Counter *find_segment(const Function *function, uintptr_t offset, size_t *term)
{
    for (size_t i = function->counters.count; i-- > 0;) {
        Counter *counter = function->counters.items[i];
        if (counter->stub_edge || offset - counter->start.value > INT16_MAX ||
            !*counter_slot(counter, recorder.plane))
            continue;
        for (*term = 0; *term < counter->term_count; ++*term)
            if (counter->terms[*term].event == 0 &&
                counter->start.value + counter->terms[*term].distance == offset)
                return counter;
    }
    return NULL;
}

void faults_take_back(Address address, bool by_exit)
{
    if (faults.is_taken_back) {
        faults.is_taken_back = false;
        return;
    }
    Function *function = recorder_function(&recorder, recorder.top);
    const Mapping *mapping = objects_mapping(address);
    size_t done;
    Counter *segment = function && function->object == mapping->object
                           ? find_segment(function, address - mapping->bias, &done)
                           : NULL;
    if (!segment || (by_exit && !segment->terms[done].may_trap))
        return;

    uint64_t undone = 0;
    for (size_t i = done; i < segment->term_count; i++)
        undone += segment->terms[i].event == 0;
    if (undone > recorder.clock - recorder.charged)
        return;
    recorder.clock -= undone;
    for (size_t i = done; i < segment->term_count && recorder.plane != PLANE_SCRATCH; i++)
        if (segment->terms[i].event)
            --*tree_other_cost(&recorder.tree, tree_id(&recorder.tree, recorder.top->context),
                               segment->terms[i].event);
    faults_shorten(segment, done, recorder.plane);
}
