#include "tool/run/features.h"

#include "pub_tool_threadstate.h"

Features features_by_hook[HOOK_COUNT];

void features_add(const Feature *feature)
{
    if (feature->is_wanted && !feature->is_wanted())
        return;
    void (*hooks[HOOK_COUNT])(void);
    __builtin_memcpy(hooks, feature, sizeof hooks);
    for (size_t i = 0; i < HOOK_COUNT; i++)
        if (hooks[i])
            array_push(&features_by_hook[i], feature);
}

void features_catch_up(void)
{
    const Features *features = FEATURES_WITH(catch_up);
    for (size_t i = 0; i < features->count; i++)
        for (ThreadId tid = 1; tid < VG_N_THREADS; tid++)
            features->items[i]->catch_up(tid);
}
