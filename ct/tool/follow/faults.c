#include "tool/follow/faults.h"

#include "tool/code/objects.h"
#include "tool/run/state.h"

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
    --*counter_slot(segment, recorder.plane);
    if (done)
        ++*counter_slot(
            counters_intern(&recorder.counters, function, segment->start, segment->terms, done, NULL),
            recorder.plane);
}
