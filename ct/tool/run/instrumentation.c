#include "tool/run/instrumentation.h"

#include "tool/run/features.h"
#include "tool/run/options.h"

static bool is_flipped; /* from how it started */

bool instrumentation_is_on(void)
{
    return options.instrument_at_start != is_flipped;
}

void instrumentation_switch(bool on)
{
    if (on == instrumentation_is_on())
        return;
    features_catch_up();
    is_flipped = !is_flipped;
    core_discard_all();
    FEATURES_CALL(instrumentation_switched);
}
