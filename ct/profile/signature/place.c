/* DWARF's expressions can compute anything. Only the few forms are read that compilers use for an argument
 * which nothing has changed yet. Any other gives an unknown place. */
#include "profile/signature/place.h"

#include <dwarf.h>
#include <glib.h>

struct value_source place_read(const struct place *place, int32_t offset, uint32_t size)
{
    bool is_second = !place->in_memory && place->offset && offset == place->offset;
    struct value_source source = place->pieces[is_second];
    bool fits = place->in_memory
                    ? source.loads < SOURCE_MAX_LOADS && !source.dropped
                    : is_second || (offset == 0 && (!place->offset || size <= (uint32_t)place->offset));
    if (!fits || source.base == SOURCE_NONE)
        return (struct value_source){0};
    if (place->in_memory)
        source.offsets[source.loads++] = place->offset + offset;
    source.size = size;
    return source;
}

struct reading {
    const struct machine *machine;
    Dwarf_Attribute *attribute;
    const Dwarf_Op *frame_base; /* the function's, if that is one operation; else NULL */
    bool is_after_prologue;     /* the expression holds there, and not at the entry */
};

static struct value_source after_prologue(uint64_t number)
{
    return (struct value_source){.base = SOURCE_FRAME, .number = number};
}

/* Compilers let a location start at the entry even if the prologue has yet to fill it. So a register is
 * believed only if arguments can arrive in it. */
static struct value_source argument_register(const struct reading *reading, uint64_t number)
{
    if (reading->is_after_prologue)
        return after_prologue(number);
    return machine_carries_arguments(reading->machine, number) ? source_register(number)
                                                               : (struct value_source){0};
}

static bool names_register(const Dwarf_Op *op, uint64_t *number)
{
    *number = op->atom == DW_OP_regx ? op->number : (uint64_t)op->atom - DW_OP_reg0;
    return op->atom == DW_OP_regx || *number < 32;
}

static bool adds_to_register(const Dwarf_Op *op, uint64_t *number, int32_t *offset)
{
    *number = op->atom == DW_OP_bregx ? op->number : (uint64_t)op->atom - DW_OP_breg0;
    *offset = (int32_t)(op->atom == DW_OP_bregx ? op->number2 : op->number);
    return op->atom == DW_OP_bregx || *number < 32;
}

static struct value_source constant(const void *bytes, size_t size)
{
    struct value_source source = {.base = size <= sizeof source.number ? SOURCE_CONSTANT : SOURCE_NONE};
    memcpy(&source.number, bytes, MIN(size, sizeof source.number));
    return source;
}

/* Applies operations that only cut a register down to a small type, as LLVM's do for a bool. */
static struct value_source narrowed(struct value_source source, const Dwarf_Op *ops, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        bool is_literal = ops[i].atom == DW_OP_lit1;
        if ((is_literal || ops[i].atom == DW_OP_constu) && i + 1 < count && ops[i + 1].atom == DW_OP_and)
            source.dropped |= ~(ops[i++].number | is_literal);
        else if (ops[i].atom != DW_OP_convert)
            return (struct value_source){0};
    }
    return source;
}

/* The value that the operations before a DW_OP_stack_value leave. */
static struct value_source computed_value(const struct reading *reading, const Dwarf_Op *ops, size_t count)
{
    uint64_t number = (uint64_t)ops->atom - DW_OP_lit0;
    int32_t offset;
    if (count == 1 && number < 32)
        return constant(&number, sizeof number);
    if (count == 1 && ops->atom >= DW_OP_const1u && ops->atom <= DW_OP_consts)
        return constant(&ops->number, sizeof ops->number);
    if (count == 1 && ops->atom == DW_OP_addr)
        return (struct value_source){.base = SOURCE_OBJECT_OFFSET, .number = ops->number};
    if (adds_to_register(ops, &number, &offset) && offset == 0)
        return narrowed(argument_register(reading, number), ops + 1, count - 1);

    Dwarf_Attribute inner;
    Dwarf_Op *inner_ops;
    size_t inner_count;
    if ((ops->atom == DW_OP_entry_value || ops->atom == DW_OP_GNU_entry_value) &&
        dwarf_getlocation_attr(reading->attribute, ops, &inner) == 0 &&
        dwarf_getlocation(&inner, &inner_ops, &inner_count) == 0 && inner_count == 1 &&
        names_register(inner_ops, &number) && machine_carries_arguments(reading->machine, number))
        return narrowed(source_register(number), ops + 1, count - 1);
    return (struct value_source){0};
}

static struct place at_register(const struct reading *reading, uint64_t number, int32_t offset)
{
    bool is_frame = number == reading->machine->stack_pointer || number == reading->machine->frame_pointer;
    return place_at(is_frame ? after_prologue(number) : argument_register(reading, number), offset);
}

/* gcc counts from the stack pointer before the call, so only what is above that point is there at the entry.
 */
static struct place in_frame(const struct reading *reading, int32_t offset)
{
    const struct machine *machine = reading->machine;
    uint64_t number;
    if (reading->frame_base && names_register(reading->frame_base, &number))
        return at_register(reading, number, offset);
    if (!reading->frame_base || reading->frame_base->atom != DW_OP_call_frame_cfa)
        return (struct place){0};
    struct value_source stack = {.base = offset >= 0 ? SOURCE_REGISTER : SOURCE_SLOT,
                                 .number = machine->stack_pointer};
    return place_at(stack, offset + machine->return_slot);
}

static struct place read_piece(const struct reading *reading, const Dwarf_Op *ops, size_t count)
{
    const struct machine *machine = reading->machine;
    struct place place = {0};
    uint64_t number;
    int32_t offset;
    Dwarf_Block block;
    if (count == 0)
        return place;
    if (count > 1 && ops[count - 1].atom == DW_OP_stack_value)
        return (struct place){.pieces = {computed_value(reading, ops, count - 1)}};
    if (count == 1 && names_register(ops, &number))
        return (struct place){.pieces = {argument_register(reading, number)}};
    if (count == 1 && dwarf_getlocation_implicit_value(reading->attribute, ops, &block) == 0)
        return (struct place){.pieces = {constant(block.data, block.length)}};

    if (adds_to_register(ops, &number, &offset))
        place = at_register(reading, number, offset);
    else if (ops->atom == DW_OP_fbreg)
        place = in_frame(reading, (int32_t)ops->number);
    if (count == 2 && ops[1].atom == DW_OP_deref)
        return place_at(place_read(&place, 0, machine->word), 0);
    return count == 1 ? place : (struct place){0};
}

static struct place read_expression(const struct reading *reading, const Dwarf_Op *ops, size_t count)
{
    if (count == 0 || ops[count - 1].atom != DW_OP_piece)
        return read_piece(reading, ops, count);
    struct place whole = {0};
    for (size_t start = 0, end = 0, index = 0; index < G_N_ELEMENTS(whole.pieces) && end < count; end++) {
        if (ops[end].atom != DW_OP_piece)
            continue;
        struct place piece = read_piece(reading, ops + start, end - start);
        if (index == 0)
            whole.offset = (int32_t)ops[end].number;
        if (ops[end].number <= sizeof(uint64_t))
            whole.pieces[index] = place_read(&piece, 0, ops[end].number);
        start = end + 1;
        index++;
    }
    return whole;
}

static struct place constant_place(Dwarf_Attribute *attribute)
{
    Dwarf_Block block;
    Dwarf_Word number;
    if (dwarf_formblock(attribute, &block) == 0)
        return (struct place){.pieces = {constant(block.data, block.length)}};
    if (dwarf_formudata(attribute, &number) == 0)
        return (struct place){.pieces = {constant(&number, sizeof number)}};
    return (struct place){0};
}

struct place place_at_entry(const struct machine *machine, Dwarf_Die *function, Dwarf_Die *parameter,
                            Dwarf_Addr entry, Dwarf_Addr prologue_end)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    struct reading reading = {machine, &attribute, NULL, false};
    if (dwarf_attr(parameter, DW_AT_const_value, &attribute))
        return constant_place(&attribute);
    if (dwarf_getlocation(dwarf_attr(function, DW_AT_frame_base, &attribute), &ops, &count) == 0 &&
        count == 1)
        reading.frame_base = ops;
    if (!dwarf_attr(parameter, DW_AT_location, &attribute))
        return (struct place){0};

    /* Where the first statement changes a parameter, gcc gives its first value an empty range. */
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0;
         (next = dwarf_getlocations(&attribute, next, &base, &start, &end, &ops, &count)) > 0;)
        if (start == entry || (start < entry && entry < end))
            return read_expression(&reading, ops, count);
    reading.is_after_prologue = true;
    if (prologue_end > entry && dwarf_getlocation_addr(&attribute, prologue_end, &ops, &count, 1) == 1)
        return read_expression(&reading, ops, count);
    return (struct place){0};
}
