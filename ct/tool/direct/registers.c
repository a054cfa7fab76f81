#include "tool/direct/registers.h"

#include "tool/direct/cpu.h"
#include "tool/valgrind/ir.h"
#include "pub_tool_machine.h"
#include "pub_tool_threadstate.h"
#include "pub_tool_vkiscnums.h"

enum {
    SHADOW_AREAS = 2,
    EXTENDED_AT = (1 + SHADOW_AREAS) * sizeof(VexGuestArchState) - sizeof(Extended),
    /* What VEX's code expects of the CPU, and what the kernel gives a new program. */
    VEX_X87_CONTROL = 0x27f,
    X87_CONTROL = 0x37f,
    SSE_CONTROL = 0x1f80,
};

_Static_assert(sizeof(Guest) <= EXTENDED_AT, "the shadow registers have no room for both");

/* What fxsave stores. Extended.legacy is its start. */
typedef struct {
    uint16_t x87_control, x87_status;
    uint8_t x87_tags; /* a bit for each register that is in use */
    uint8_t x87_last_operation[19];
    uint32_t sse_control;
    uint32_t sse_control_mask;
    uint8_t x87[8][16], xmm[16][16], unused[88];
    uint64_t seal; /* in bytes that are left to software: SEAL in a signal's frame that ctrace has filled */
} __attribute__((aligned(16))) Image;
_Static_assert(sizeof(Image) == sizeof(struct _vki_fpstate), "a signal's frame has no room for it");

#define SEAL 0x63747261636521ULL

typedef struct {
    bool is_known;
    Address fs, gs;
} Bases;

static struct {
    Bases *bases;   /* by thread id: what the kernel has been told */
    Table hidden;   /* the address of a program's buffer -> the Extended that belongs with it */
    Guest **guests; /* by thread id; NULL until a thread with that id has run copies */
    Image image;
    Image returning; /* from the frame of the handler that is returning */
} registers;

static Extended *extended_of(Guest *guest)
{
    return (Extended *)((char *)guest + EXTENDED_AT);
}

static Bases *bases_of(ThreadId tid)
{
    if (!registers.bases)
        registers.bases = host_allocate(VG_N_THREADS * sizeof *registers.bases);
    return &registers.bases[tid];
}

static Guest **guest_of(ThreadId tid)
{
    if (!registers.guests)
        registers.guests = host_allocate(VG_N_THREADS * sizeof *registers.guests);
    return &registers.guests[tid];
}

void registers_forget_thread(ThreadId tid)
{
    bases_of(tid)->is_known = false;
}

/* Valgrind has no thread-local storage of its own, so the real segments can be the program's for good. */
static void set_bases(Bases *bases, const VexGuestArchState *guest)
{
    if (!bases->is_known || bases->fs != guest->guest_FS_CONST)
        core_syscall(__NR_arch_prctl, VKI_ARCH_SET_FS, guest->guest_FS_CONST, 0, 0);
    if (!bases->is_known || bases->gs != guest->guest_GS_CONST)
        core_syscall(__NR_arch_prctl, VKI_ARCH_SET_GS, guest->guest_GS_CONST, 0, 0);
    *bases = (Bases){true, guest->guest_FS_CONST, guest->guest_GS_CONST};
}

#define XMM_REGISTERS                                                                                        \
    "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11",        \
        "xmm12", "xmm13", "xmm14", "xmm15"

void registers_load(ThreadId tid, bool starts_handler)
{
    VexGuestArchState *guest = &machine.guest->registers;
    Extended *extended = machine.extended = extended_of(machine.guest);
    *guest_of(tid) = machine.guest;
    set_bases(bases_of(tid), guest);
    if (starts_handler) {
        registers.image = (Image){.x87_control = X87_CONTROL, .sse_control = SSE_CONTROL};
        guest->guest_DFLAG = 1;
    } else if (extended->is_current) {
        __builtin_memcpy(&registers.image, extended->legacy, sizeof extended->legacy);
    } else {
        LibVEX_GuestAMD64_fxsave(guest, (HWord)&registers.image);
    }
    __asm__ volatile("fxrstor64 %0" : : "m"(registers.image) : XMM_REGISTERS);
}

void registers_store(void)
{
    static const uint16_t x87_control = VEX_X87_CONTROL;
    static const uint32_t sse_control = SSE_CONTROL;
    __asm__ volatile("fxsave64 %0" : "=m"(registers.image));
    if (registers.image.x87_status || registers.image.x87_tags)
        __asm__ volatile("fninit");
    __asm__ volatile("fldcw %0; ldmxcsr %1" : : "m"(x87_control), "m"(sse_control));
    __builtin_memcpy(machine.extended->legacy, &registers.image, sizeof machine.extended->legacy);
    machine.extended->is_current = true;
}

static void hand_to_vex(Guest *guest)
{
    Extended *extended = extended_of(guest);
    LibVEX_GuestAMD64_fxsave(&guest->registers, (HWord)&registers.image); /* for the xmm registers */
    __builtin_memcpy(&registers.image, extended->legacy, sizeof extended->legacy);
    LibVEX_GuestAMD64_fxrstor((HWord)&registers.image, &guest->registers);
    extended->is_current = false;
}

/* The place for the registers in a signal's frame, or NULL. */
static void *image_in_frame(Address context)
{
    if (!core_is_readable(context, sizeof(struct vki_ucontext)))
        return NULL;
    void *image = ((const struct vki_ucontext *)context)->uc_mcontext.fpstate;
    return (Address)image - context < VKI_PAGE_SIZE && core_is_writable((Address)image, sizeof(Image)) ? image
                                                                                                       : NULL;
}

void registers_show_to_handler(ThreadId tid)
{
    Guest *guest = *guest_of(tid);
    /* A handler starts with its return address on the stack, and then the context that is its third argument.
     */
    bool is_at_entry = guest && guest->registers.guest_RDX == guest->registers.guest_RSP + sizeof(Address);
    void *in_frame = is_at_entry ? image_in_frame(guest->registers.guest_RDX) : NULL;
    if (!in_frame)
        return;
    const Extended *extended = extended_of(guest);
    registers.image = (Image){0};
    if (extended->is_current) {
        __builtin_memcpy(&registers.image, extended->legacy, sizeof extended->legacy);
        for (int i = 0; i < 16; i++)
            __builtin_memcpy(registers.image.xmm[i], &guest->registers.guest_YMM0 + i,
                             sizeof *registers.image.xmm);
        registers.image.seal = SEAL;
    }
    __builtin_memcpy(in_frame, &registers.image, sizeof registers.image);
}

void registers_before_return(ThreadId tid)
{
    void *in_frame = *guest_of(tid) ? image_in_frame(VG_(get_SP)(tid)) : NULL;
    registers.returning.seal = 0;
    if (in_frame)
        __builtin_memcpy(&registers.returning, in_frame, sizeof registers.returning);
}

void registers_after_return(ThreadId tid)
{
    Guest *guest = *guest_of(tid);
    Image *image = &registers.returning;
    if (image->seal != SEAL || !extended_of(guest)->is_current)
        return;
    image->sse_control &= UINT16_MAX; /* loading any other bit would fault */
    __builtin_memcpy(extended_of(guest)->legacy, image, sizeof extended_of(guest)->legacy);
    for (int i = 0; i < 16; i++)
        __builtin_memcpy(&guest->registers.guest_YMM0 + i, image->xmm[i], sizeof *image->xmm);
}

static bool is_floating_state(Int offset)
{
    return offset == offsetof(VexGuestArchState, guest_SSEROUND) ||
           (offset >= (Int)offsetof(VexGuestArchState, guest_FTOP) &&
            offset <= (Int)offsetof(VexGuestArchState, guest_FC3210));
}

static bool uses_floating_state(const IRStmt *statement)
{
    const IRExpr *value = statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
    if (value)
        return value->tag == Iex_GetI || (value->tag == Iex_Get && is_floating_state(value->Iex.Get.offset));
    for (Int i = 0; statement->tag == Ist_Dirty && i < statement->Ist.Dirty.details->nFxState; i++)
        if (is_floating_state(statement->Ist.Dirty.details->fxState[i].offset))
            return true;
    return statement->tag == Ist_PutI ||
           (statement->tag == Ist_Put && is_floating_state(statement->Ist.Put.offset));
}

IRSB *registers_prepare_block(IRSB *block)
{
    Int first = 0;
    while (first < block->stmts_used && !uses_floating_state(block->stmts[first]))
        first++;
    if (first == block->stmts_used)
        return block;

    IRSB *out = deepCopyIRSBExceptStmts(block);
    IRExpr *is_current =
        ir_assign(out, Ity_I8, IRExpr_Get(EXTENDED_AT + offsetof(Extended, is_current), Ity_I8));
    IRDirty *call = unsafeIRDirty_0_N(0, IR_HELPER(hand_to_vex), mkIRExprVec_1(IRExpr_GSPTR()));
    call->guard = ir_assign(out, Ity_I1, IRExpr_Binop(Iop_CmpNE8, is_current, IRExpr_Const(IRConst_U8(0))));
    Int start = offsetof(VexGuestArchState, guest_SSEROUND);
    ir_declare_modified(call, start, sizeof(VexGuestArchState) - start);
    addStmtToIRSB(out, IRStmt_Dirty(call));
    for (Int i = 0; i < block->stmts_used; i++)
        addStmtToIRSB(out, block->stmts[i]);
    return out;
}

bool registers_are_hidden(void)
{
    return cpu_has_wide_registers() && !cpu_shows_wide_registers();
}

/* During an exit those registers are in Machine.extended, and are loaded from there again. */
void registers_follow_state(Address buffer, bool saves)
{
    if (machine.vectors != VECTORS_WIDE)
        return;
    Extended *kept = table_get(&registers.hidden, buffer, 0);
    if (!kept && saves)
        table_put(&registers.hidden, buffer, 0, kept = host_allocate(sizeof *kept));
    size_t size = offsetof(Extended, is_current) - offsetof(Extended, upper);
    if (kept)
        VG_(memcpy)((saves ? kept : machine.extended)->upper, (saves ? machine.extended : kept)->upper, size);
}
