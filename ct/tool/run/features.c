#include "tool/run/features.h"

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
