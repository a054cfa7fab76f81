#include "tool/run/features.h"

#include "pub_tool_threadstate.h"

static Features wanted;

void features_add(const Feature *feature)
{
    if (!feature->is_wanted || feature->is_wanted())
        array_push(&wanted, feature);
}

const Features *features_wanted(void)
{
    return &wanted;
}

void features_catch_up(void)
{
    const Features *features = features_wanted();
    for (size_t i = 0; i < features->count; i++)
        for (ThreadId tid = 1; features->items[i]->catch_up && tid < VG_N_THREADS; tid++)
            features->items[i]->catch_up(tid);
}
