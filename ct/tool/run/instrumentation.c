#include "tool/run/instrumentation.h"

#include "tool/run/features.h"
#include "tool/run/options.h"

static bool is_flipped; /* from how it started */
static bool has_switched;

bool instrumentation_is_on(void)
{
    return options.instrument_at_start != is_flipped;
}

bool instrumentation_was_ever_off(void)
{
    return has_switched || !options.instrument_at_start;
}

void instrumentation_switch(bool on)
{
    if (on == instrumentation_is_on())
        return;
    features_catch_up();
    is_flipped = !is_flipped;
    has_switched = true;
    core_discard_all();
    FEATURES_CALL(instrumentation_switched);
}
