#include "tool/calls/peek.h"

#include "tool/follow/arguments.h"
#include "tool/valgrind/arch.h"
#include "libvex.h"
#include "pub_tool_machine.h"

enum {
    MOST_BYTES = 2048,  /* more than the longest block that VEX makes */
    UNDECODABLE = 0xff, /* a run of these is no instruction on any architecture */
    REGISTER_NUMBERS = 72,
};

static Bool never_chase(void *unused, Addr address)
{
    (void)unused, (void)address;
    return False;
}

static UInt needs_no_check(void *unused, VexRegisterUpdates *updates, const VexGuestExtents *extents)
{
    (void)unused, (void)extents;
    *updates = VexRegUpdAllregsAtEachInsn;
    return 0;
}

/* The flat IR of the block at `address`, cut after `length` bytes; NULL if there is none. It lasts until VEX
 * is next used. */
static const IRSB *decode(Address address, size_t length, size_t *decoded)
{
    static UChar bytes[MOST_BYTES] __attribute__((aligned(4)));
    length = length < MOST_BYTES / 2 ? length : MOST_BYTES / 2;
    if (!core_is_readable(address, length))
        length = VG_PGROUNDUP(address) - address < length ? VG_PGROUNDUP(address) - address : 0;
    if (!length || !core_is_readable(address, length))
        return NULL;
    VG_(memset)(bytes, UNDECODABLE, sizeof bytes);
    VG_(memcpy)(bytes, (const void *)address, length);

    VexGuestExtents extents;
    VexTranslateArgs arguments = {.guest_bytes = bytes,
                                  .guest_bytes_addr = address,
                                  .chase_into_ok = never_chase,
                                  .guest_extents = &extents,
                                  .needs_self_check = needs_no_check,
                                  .disp_cp_xassisted = bytes /* only has to be set */};
    VG_(machine_get_VexArchInfo)(&arguments.arch_guest, &arguments.archinfo_guest);
    arguments.arch_host = arguments.arch_guest;
    arguments.archinfo_host = arguments.archinfo_guest;
    LibVEX_default_VexAbiInfo(&arguments.abiinfo_both);
    arguments.abiinfo_both.guest_stack_redzone_size = VG_STACK_REDZONE_SZB;
    arguments.abiinfo_both.guest_amd64_assume_fs_is_const = True;
    VexTranslateResult result;
    VexRegisterUpdates updates;
    const IRSB *block = LibVEX_FrontEnd(&arguments, &result, &updates);
    *decoded = block ? extents.len[0] : 0;
    return block;
}

static const IRExpr *assigned(const IRStmt *statement)
{
    return statement->tag == Ist_WrTmp ? statement->Ist.WrTmp.data : NULL;
}

bool peek_reads_register(Address address, uint64_t number)
{
    size_t decoded;
    const IRSB *block = decode(address, MOST_BYTES, &decoded);
    int offset = arguments_register_offset(number);
    for (int i = 0; block && i < block->stmts_used; i++) {
        const IRStmt *statement = block->stmts[i];
        const IRExpr *value = assigned(statement);
        if (value && value->tag == Iex_Get && value->Iex.Get.offset == offset)
            return true;
        if (statement->tag == Ist_Put && statement->Ist.Put.offset == offset)
            return false;
    }
    return false;
}

/* A value in terms of the state at the function's entry: what the source gives, plus `added`. Only its low
 * `size` bytes are that, and with none it is unknown. */
typedef struct {
    struct value_source source;
    int32_t added;
    uint32_t size;
} Origin;

/* A register by its offset in the guest state, or memory by its offset from the stack pointer at entry. */
typedef struct {
    bool is_memory;
    int32_t offset;
    uint32_t size;
    Origin origin;
} Write;

typedef struct {
    ARRAY(Write) writes; /* in order */
    Origin *temporaries;
    bool is_plain; /* it only moves data, so the writes are all that it does */
} Prologue;

static uint32_t smaller(uint32_t first, uint32_t second)
{
    return first < second ? first : second;
}

/* Finds the last write that touched these bytes, if there is one, and gives what it left there. */
static bool find_write(const Prologue *prologue, bool is_memory, int32_t offset, uint32_t size,
                       Origin *origin)
{
    for (size_t i = prologue->writes.count; i-- > 0;) {
        const Write *write = &prologue->writes.items[i];
        if (write->is_memory == is_memory && write->offset < offset + (int32_t)size &&
            offset < write->offset + (int32_t)write->size && (is_memory || write->offset <= offset)) {
            *origin = write->origin;
            origin->size = write->offset == offset ? smaller(origin->size, smaller(size, write->size)) : 0;
            return true;
        }
    }
    return false;
}

static Origin get_register(const Prologue *prologue, int32_t offset, uint32_t size)
{
    Origin origin = {0};
    if (find_write(prologue, false, offset, size, &origin))
        return origin;
    for (uint64_t number = 0; number < REGISTER_NUMBERS; number++)
        if (offset >= 0 && arguments_register_offset(number) == offset)
            origin =
                (Origin){{.base = SOURCE_REGISTER, .number = number}, 0, smaller(size, sizeof(uint64_t))};
    return origin;
}

static bool is_on_stack(const Origin *address)
{
    return address->size >= sizeof(Address) && !address->source.loads &&
           arguments_register_offset(address->source.number) == offsetof(VexGuestArchState, ARCH_SP);
}

static Origin load(const Prologue *prologue, Origin address, uint32_t size)
{
    Origin origin = {0};
    if (is_on_stack(&address) &&
        (find_write(prologue, true, address.added, size, &origin) || address.added < ARCH_RETURN_SLOT))
        return origin;
    if (address.size < sizeof(Address) || address.source.loads == SOURCE_MAX_LOADS)
        return origin;
    origin.source = address.source;
    origin.source.offsets[origin.source.loads++] = address.added;
    origin.source.size = origin.size = smaller(size, sizeof(uint64_t));
    return origin;
}

static Origin of_atom(const Prologue *prologue, const IRExpr *atom)
{
    return atom->tag == Iex_RdTmp ? prologue->temporaries[atom->Iex.RdTmp.tmp] : (Origin){0};
}

static bool keeps_low_bytes(IROp operation)
{
    static const IROp operations[] = {Iop_64to32,  Iop_64to16,  Iop_64to8,    Iop_32to16,
                                      Iop_32to8,   Iop_8Uto32,  Iop_8Uto64,   Iop_16Uto32,
                                      Iop_16Uto64, Iop_32Uto64, Iop_V128to32, Iop_V128to64};
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++)
        if (operations[i] == operation)
            return true;
    return false;
}

static struct value_source without_bits(struct value_source source, uint64_t bits)
{
    source.dropped |= bits;
    return source;
}

/* Of a masked value only the first byte is followed, which is all that a bool has. */
static Origin of_binary(const Prologue *prologue, IROp operation, const IRExpr *left, const IRExpr *right)
{
    Origin origin = of_atom(prologue, left);
    const IRConst *constant = right->tag == Iex_Const ? right->Iex.Const.con : NULL;
    /* The machine is little-endian, so the narrow members are the low bytes of a constant of any size. */
    if (constant && (operation == Iop_Add64 || operation == Iop_Add32))
        origin.added += (int32_t)constant->Ico.U32;
    else if (constant && (operation == Iop_Sub64 || operation == Iop_Sub32))
        origin.added -= (int32_t)constant->Ico.U32;
    else if (constant && operation >= Iop_And8 && operation <= Iop_And64 && !origin.added)
        origin =
            (Origin){without_bits(origin.source, (uint8_t)~constant->Ico.U8), 0, smaller(origin.size, 1)};
    else
        origin.size = 0;
    return origin;
}

static Origin evaluate(const Prologue *prologue, const IRExpr *value, IRType type)
{
    uint32_t size = type == Ity_I1 ? 0 : sizeofIRType(type);
    Origin origin = of_atom(prologue, value);
    if (value->tag == Iex_Get)
        origin = get_register(prologue, value->Iex.Get.offset, size);
    else if (value->tag == Iex_Load)
        origin = load(prologue, of_atom(prologue, value->Iex.Load.addr), size);
    else if (value->tag == Iex_Unop && keeps_low_bytes(value->Iex.Unop.op))
        origin = of_atom(prologue, value->Iex.Unop.arg);
    else if (value->tag == Iex_Binop)
        origin = of_binary(prologue, value->Iex.Binop.op, value->Iex.Binop.arg1, value->Iex.Binop.arg2);
    origin.size = smaller(origin.size, size);
    return origin;
}

/* Returns false at anything but moving data, and at a store that may not be in the frame. */
static bool follow_statement(Prologue *prologue, const IRSB *block, const IRStmt *statement)
{
    if (statement->tag == Ist_WrTmp) {
        IRTemp temporary = statement->Ist.WrTmp.tmp;
        prologue->temporaries[temporary] =
            evaluate(prologue, assigned(statement), typeOfIRTemp(block->tyenv, temporary));
        return true;
    }
    bool is_memory = statement->tag == Ist_Store;
    if (!is_memory && statement->tag != Ist_Put)
        return statement->tag == Ist_NoOp || statement->tag == Ist_IMark;
    const IRExpr *data = is_memory ? statement->Ist.Store.data : statement->Ist.Put.data;
    Origin address = is_memory ? of_atom(prologue, statement->Ist.Store.addr) : (Origin){0};
    array_push(&prologue->writes,
               (Write){is_memory, is_memory ? address.added : statement->Ist.Put.offset,
                       sizeofIRType(typeOfIRExpr(block->tyenv, data)), of_atom(prologue, data)});
    return !is_memory || is_on_stack(&address);
}

static bool follow(Prologue *prologue, Address at, Address end)
{
    for (size_t decoded; at < end; at += decoded) {
        const IRSB *block = decode(at, end - at, &decoded);
        if (!block || !decoded || block->next->tag != Iex_Const ||
            (Address)block->next->Iex.Const.con->Ico.U64 != at + decoded)
            return false;
        prologue->temporaries = host_allocate((block->tyenv->types_used + 1) * sizeof(Origin));
        int followed = 0;
        while (followed < block->stmts_used && follow_statement(prologue, block, block->stmts[followed]))
            followed++;
        host_release(prologue->temporaries);
        if (followed < block->stmts_used)
            return false;
    }
    return true;
}

/* Whether a register that DWARF counts from does not point into a frame yet. Optimised code may make its
 * frame only after the prologue, and its locations hold from then on. */
static bool lacks_frame(const Origin *base, int32_t offset)
{
    if (is_on_stack(base))
        return !base->added && offset >= 0;
    return arguments_register_offset(base->source.number) == offsetof(VexGuestArchState, ARCH_FP);
}

static bool holds_after_prologue(const struct value_source *source)
{
    return source->base == SOURCE_FRAME || source->base == SOURCE_SLOT;
}

/* The source that gives the same value at the entry, or none. */
static struct value_source trace_back(const Prologue *prologue, const struct value_source *source)
{
    if (!holds_after_prologue(source))
        return *source;
    Origin origin = get_register(source->base == SOURCE_FRAME ? prologue : &(Prologue){0},
                                 arguments_register_offset(source->number), sizeof(Address));
    if (!prologue->is_plain || lacks_frame(&origin, source->offsets[0]))
        return (struct value_source){0};
    for (size_t i = 0; i < source->loads; i++) {
        origin.added += source->offsets[i];
        origin = load(prologue, origin, i + 1 == source->loads ? source->size : sizeof(Address));
    }
    return origin.size >= source->size && !origin.added ? without_bits(origin.source, source->dropped)
                                                        : (struct value_source){0};
}

/* Whether the prologue takes the argument from another place than the calling convention has for it. */
static bool breaks_convention(const Prologue *prologue, const struct signature_value *value)
{
    struct value_source taken = trace_back(prologue, &value->first_by_dwarf);
    const struct value_source *expected = &value->first;
    return holds_after_prologue(&value->first_by_dwarf) && taken.base && expected->base == SOURCE_REGISTER &&
           (taken.number != expected->number || taken.loads != expected->loads ||
            VG_(memcmp)(taken.offsets, expected->offsets, sizeof taken.offsets));
}

void peek_follow_prologue(Address entry, struct signature *signature)
{
    Prologue prologue = {0};
    prologue.is_plain = follow(&prologue, entry, entry + signature->prologue_length);
    bool is_broken = false;
    for (size_t i = 0; i < signature->argument_count; i++)
        is_broken |= breaks_convention(&prologue, &signature->values[i]);
    for (size_t i = 0; i < signature->argument_count; i++) {
        struct signature_value *value = &signature->values[i];
        bool needs_second = value->second.base;
        value->first = trace_back(&prologue, is_broken ? &value->first_by_dwarf : &value->first);
        value->second = trace_back(&prologue, is_broken ? &value->second_by_dwarf : &value->second);
        if (needs_second && !value->second.base)
            value->first.base = SOURCE_NONE;
    }
    array_release(&prologue.writes);
}
