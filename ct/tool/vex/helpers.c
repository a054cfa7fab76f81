#include "tool/vex/helpers.h"

#include "tool/follow/transfer.h"
#include "pub_tool_machine.h"

/* The common transfers have a helper that also closes the stretch, since each call of one is dear. */

static void close_and_call(Guest *guest, Link *link)
{
    probes_close_stretch(guest);
    transfer_call(guest, link);
}

static void close_and_call_indirect(Guest *guest, Site *site, Address target)
{
    probes_close_stretch(guest);
    transfer_call_indirect(guest, site, target);
}

static void close_and_return(Guest *guest, Address target)
{
    probes_close_stretch(guest);
    transfer_return(guest, target);
}

static void *closing_version(const void *helper)
{
    return helper == transfer_call            ? (void *)close_and_call
           : helper == transfer_call_indirect ? (void *)close_and_call_indirect
           : helper == transfer_return        ? (void *)close_and_return
                                              : NULL;
}

void helpers_add_call(Probes *probes, IRExpr *guard, const char *name, void *helper, IRExpr *first,
                      IRExpr *second)
{
    bool closes = probes_before_transfer(probes);
    if (closes && closing_version(helper))
        helper = closing_version(helper);
    else if (closes)
        probes_add_close_stretch(probes, guard);

    IRExpr *guest = arch_guest_argument(probes->out);
    IRExpr **arguments = second  ? mkIRExprVec_3(guest, first, second)
                         : first ? mkIRExprVec_2(guest, first)
                                 : mkIRExprVec_1(guest);
    IRDirty *call = unsafeIRDirty_0_N(0, name, helper, arguments);
    if (guard)
        call->guard = guard;
    ir_declare_modified(call, offsetof(Guest, live),
                        closes ? sizeof(Guest) - offsetof(Guest, live) : sizeof(Live));
    addStmtToIRSB(probes->out, IRStmt_Dirty(call));
}
