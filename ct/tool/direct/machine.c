#include "tool/direct/machine.h"

#include "tool/follow/journal.h"

Machine machine __attribute__((aligned(64)));
Route machine_routes[ROUTE_COUNT] __attribute__((aligned(64)));
int32_t machine_jump_targets[JUMP_TARGET_COUNT];

#define SAME(first, second) _Static_assert((first) == (second), "layout.h is out of step")
#define AT(Type, field, offset) SAME(offsetof(Type, field), offset)

AT(Machine, rax, MACHINE_RAX);
AT(Machine, rcx, MACHINE_RCX);
AT(Machine, rdx, MACHINE_RDX);
AT(Machine, rsi, MACHINE_RSI);
AT(Machine, base, MACHINE_BASE);
AT(Machine, left, MACHINE_LEFT);
AT(Machine, last, MACHINE_LAST);
AT(Machine, origin, MACHINE_ORIGIN);
AT(Machine, target, MACHINE_TARGET);
AT(Machine, next, MACHINE_NEXT);
AT(Machine, sp, MACHINE_SP);
AT(Machine, tool_sp, MACHINE_TOOL_SP);
AT(Machine, limit, MACHINE_LIMIT);
AT(Machine, long_call, MACHINE_LONG_CALL);
AT(Machine, contexts, MACHINE_CONTEXTS);
AT(Machine, mode, MACHINE_MODE);
AT(Machine, vectors, MACHINE_VECTORS);
AT(Machine, jump, MACHINE_JUMP);
AT(Machine, exit, MACHINE_EXIT);
AT(Machine, guest, MACHINE_GUEST);
AT(Machine, extended, MACHINE_EXTENDED);
AT(Machine, flags, MACHINE_FLAGS);
AT(Machine, own_r10, MACHINE_OWN_R10);
AT(Machine, own_r11, MACHINE_OWN_R11);

AT(Guest, registers.guest_RAX, GUEST_INTEGERS);
AT(Guest, registers.guest_YMM0, GUEST_VECTORS);
AT(Extended, upper, EXTENDED_UPPER);
AT(Extended, high, EXTENDED_HIGH);
AT(Extended, masks, EXTENDED_MASKS);

AT(Recorder, top, RECORDER_TOP);
AT(Recorder, last, RECORDER_LAST);

SAME(sizeof(Frame), FRAME_SIZE);
AT(Frame, outer_sp, FRAME_OUTER_SP);
AT(Frame, return_address, FRAME_RETURN_ADDRESS);
AT(Frame, context, FRAME_CONTEXT);
AT(Frame, flags, FRAME_FLAGS);
AT(Frame, resume, FRAME_RESUME);
AT(Frame, entered, FRAME_ENTERED);
AT(Frame, watched, FRAME_FUNCTION);
SAME(FRAME_CHAINED, FRAME_IS_CHAINED);
SAME(FRAME_WATCHED, FRAME_IS_WATCHED);

SAME(sizeof(Context), 1 << CONTEXT_SHIFT);
AT(Context, self, CONTEXT_SELF);
AT(Context, calls, CONTEXT_CALLS);
AT(Context, child, CONTEXT_PLANE + 4);
AT(Context, child, CONTEXT_CHILD);
AT(Context, sibling, CONTEXT_SIBLING);
SAME(PLANE_LOOP, CONTEXT_IS_LOOP);
SAME(WARM_SHIFT, CONTEXT_WARM_SHIFT);
SAME(PLANE_SHIFT, CONTEXT_PLANE_SHIFT);

AT(Link, parent, LINK_PARENT);
AT(Link, child, LINK_CHILD);
AT(Link, return_address, LINK_RETURN_ADDRESS);
AT(Link, fast_edge, LINK_FAST_EDGE);
AT(Link, journal_edge, LINK_JOURNAL_EDGE);
AT(Link, edge, LINK_EDGE);

AT(Edge, callee, EDGE_CALLEE);
AT(Function, journaling, FUNCTION_JOURNALING);
SAME(JOURNAL_CALLS_AND_RETURNS, FUNCTION_JOURNALS_RETURNS);

AT(Journal, next, JOURNAL_NEXT);
SAME(sizeof(Journal), JOURNAL_END);
SAME(sizeof(JournalEntry), ENTRY_SIZE);
AT(JournalEntry, function, ENTRY_FUNCTION);
AT(JournalEntry, outer_sp, ENTRY_OUTER_SP);
AT(JournalEntry, clock, ENTRY_CLOCK);
AT(JournalEntry, context, ENTRY_CONTEXT);
AT(JournalEntry, caller, ENTRY_CALLER);
AT(JournalEntry, values, ENTRY_VALUES);

SAME(sizeof(Route), 1 << ROUTE_SHIFT);
AT(Route, site, ROUTE_SITE);
AT(Route, target, ROUTE_TARGET);
AT(Route, link, ROUTE_LINK);
AT(Route, code, ROUTE_CODE);
