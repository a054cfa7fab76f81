#include "tool/run/state.h"

#include "tool/run/events.h"
#include "tool/run/options.h"

Recorder recorder;
Slice slice;

void state_init(void)
{
    recorder.shape.shaped = options_shape_profile();
    recorder.shape.skip_direct_recursion = options.skip_direct_recursion;
    recorder_init(&recorder, options.max_contexts, events_count(), ARCH_RETURN_SLOT);
    recorder.frame_is_intact = ARCH_RETURN_SLOT ? arch_frame_is_intact : NULL;
    recorder.always_general |= options.verify_stack > 0;
}
