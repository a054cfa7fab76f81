#include "profile/signature/convention.h"

#include <dwarf.h>
#include <glib.h>

#include "profile/signature/types.h"

enum {
    WORD = 8,
    TWO_WORDS = 16,      /* the most that goes in integer registers */
    MOST_FLOATS = 4,     /* in a record that arm64 passes in vector registers */
    LARGEST_WALKED = 64, /* no record that is larger goes in registers */
    ARM64_INTEGERS = 8,
    SECOND_RESULT = 1, /* rdx, and x1 */
};

/* What the conventions ask about a type, gathered from the scalars in it. */
struct layout {
    uint64_t size, alignment;
    bool has_integer[2], has_float[2]; /* in each of its first two words */
    bool has_long_double, is_packed;
    uint64_t
        float_size; /* of its floating-point scalars; UINT64_MAX unless all its scalars are the same one */
    bool is_scalar, is_by_reference, is_unknown;
};

static void add_scalar(struct layout *layout, uint64_t offset, uint64_t size, bool is_float)
{
    layout->alignment = MAX(layout->alignment, size);
    layout->is_packed |= offset % size != 0;
    layout->has_long_double |= is_float && size > WORD;
    layout->float_size = is_float && (!layout->float_size || layout->float_size == size) ? size : UINT64_MAX;
    for (uint64_t word = offset / WORD; word < 2 && word * WORD < offset + size; word++)
        (is_float ? layout->has_float : layout->has_integer)[word] = true;
}

static void add_type(struct layout *layout, Dwarf_Die *type, uint64_t offset, unsigned word, unsigned depth);

static void add_fields(struct layout *layout, Dwarf_Die *record, uint64_t offset, unsigned word,
                       unsigned depth)
{
    FOR_EACH_CHILD(field, record)
    {
        Dwarf_Die type;
        if (!types_is_field(&field) || !types_of(&field, &type))
            continue;
        uint64_t start = offset + types_number(&field, DW_AT_data_member_location) +
                         types_number(&field, DW_AT_data_bit_offset) / CHAR_BIT;
        layout->alignment = MAX(layout->alignment, types_number(&field, DW_AT_alignment));
        if (dwarf_hasattr(&field, DW_AT_bit_size))
            add_scalar(layout, start, 1, false);
        else
            add_type(layout, &type, start, word, depth + 1);
    }
}

static void add_type(struct layout *layout, Dwarf_Die *type, uint64_t offset, unsigned word, unsigned depth)
{
    uint64_t size = types_size(type, word), encoding = types_number(type, DW_AT_encoding);
    Dwarf_Die element;
    layout->alignment = MAX(layout->alignment, types_number(type, DW_AT_alignment));
    bool is_array = dwarf_tag(type) == DW_TAG_array_type && types_of(type, &element);
    bool has_parts = types_is_record(type) || is_array;
    if (depth == TYPES_DEEPEST || (!size && !has_parts) || dwarf_hasattr(type, DW_AT_declaration) ||
        dwarf_hasattr(type, DW_AT_GNU_vector) || encoding == DW_ATE_decimal_float ||
        strstr(types_name(type), "loat128")) {
        layout->is_unknown = true;
    } else if (types_is_record(type)) {
        add_fields(layout, type, offset, word, depth);
    } else if (is_array) {
        uint64_t step = types_size(&element, word);
        for (uint64_t at = 0; step && at < size && (at == 0 || layout->size <= LARGEST_WALKED); at += step)
            add_type(layout, &element, offset + at, word, depth + 1);
    } else if (size > 1 &&
               (encoding == DW_ATE_complex_float || dwarf_tag(type) == DW_TAG_ptr_to_member_type)) {
        uint64_t part = encoding ? size / 2 : word;
        for (uint64_t at = 0; at < size; at += part)
            add_scalar(layout, offset + at, part, encoding);
    } else {
        add_scalar(layout, offset, size, encoding == DW_ATE_float);
    }
}

static struct layout layout_of(const struct machine *machine, Dwarf_Die *type)
{
    struct layout layout = {.size = types_size(type, machine->word),
                            .is_scalar = !types_is_record(type),
                            .is_by_reference = types_is_passed_by_reference(type)};
    if (!layout.is_by_reference)
        add_type(&layout, type, 0, machine->word, 0);
    /* DWARF does not show #pragma pack, but a size is always a multiple of the alignment. */
    while (layout.alignment > 1 && layout.size % layout.alignment)
        layout.alignment /= 2;
    /* Where a union lays a long double over other members, compilers disagree. */
    layout.is_unknown |=
        layout.has_long_double && layout.size <= TWO_WORDS && layout.float_size == UINT64_MAX;
    return layout;
}

static struct layout pointer_layout(const struct machine *machine)
{
    struct layout layout = {.size = machine->word, .is_scalar = true};
    add_scalar(&layout, 0, machine->word, false);
    return layout;
}

static uint64_t round_up(uint64_t number, uint64_t step)
{
    return (number + step - 1) / step * step;
}

static struct place on_stack(struct convention *convention, uint64_t size, uint64_t alignment)
{
    const struct machine *machine = convention->machine;
    uint64_t start = round_up(convention->stack, MAX(alignment, machine->word));
    convention->stack = start + size;
    convention->is_lost |= convention->stack > INT32_MAX / 2;
    return place_at(source_register(machine->stack_pointer), (int32_t)(start + machine->return_slot));
}

static struct value_source next_integer(struct convention *convention)
{
    return source_register(convention->machine->integers[convention->integers++]);
}

static bool amd64_uses_memory(const struct layout *layout)
{
    return layout->size > TWO_WORDS || layout->is_packed;
}

static struct place pass_on_amd64(struct convention *convention, const struct layout *layout)
{
    const struct machine *machine = convention->machine;
    unsigned integers = 0, vectors = 0;
    for (size_t word = 0; word < 2; word++) {
        integers += layout->has_integer[word];
        vectors += layout->has_float[word] && !layout->has_integer[word];
    }
    bool fits = convention->integers + integers <= machine->integer_count &&
                convention->vectors + vectors <= MACHINE_VECTORS;
    /* Compilers disagree on where a 128-bit integer goes once it does not fit. */
    convention->is_lost |= !fits && layout->is_scalar && integers == 2;
    if (!fits || amd64_uses_memory(layout) || layout->has_long_double)
        return on_stack(convention, layout->size, layout->is_packed ? WORD : layout->alignment);

    struct place place = {.offset = WORD};
    for (size_t word = 0; word < 2; word++)
        if (layout->has_integer[word])
            place.pieces[word] = next_integer(convention);
        else if (layout->has_float[word])
            place.pieces[word] = source_register(machine->first_vector + convention->vectors++);
    return place;
}

/* How many vector registers arm64 gives it; 0 if it does not go in those. */
static uint64_t arm64_vectors(const struct layout *layout)
{
    bool is_uniform = layout->float_size && layout->float_size != UINT64_MAX;
    return is_uniform && layout->size <= MOST_FLOATS * layout->float_size ? layout->size / layout->float_size
                                                                          : 0;
}

static struct place pass_on_arm64(struct convention *convention, const struct layout *layout)
{
    uint64_t vectors = arm64_vectors(layout), words = round_up(layout->size, WORD) / WORD;
    struct place place = {.offset = WORD};
    if (vectors) {
        place.pieces[0] = source_register(convention->machine->first_vector + convention->vectors);
        convention->vectors += vectors;
        if (convention->vectors <= MACHINE_VECTORS)
            return place;
    } else {
        if (layout->alignment == TWO_WORDS)
            convention->integers = round_up(convention->integers, 2);
        if (convention->integers + words <= ARM64_INTEGERS) {
            for (size_t word = 0; word < words; word++)
                place.pieces[word] = next_integer(convention);
            return place;
        }
        convention->integers = ARM64_INTEGERS;
    }
    return on_stack(convention, layout->size, MIN(layout->alignment, TWO_WORDS));
}

static struct place pass(struct convention *convention, const struct layout *layout)
{
    uint16_t machine = convention->machine->elf_machine;
    bool is_empty = !layout->float_size; /* on amd64 it takes no room; elsewhere compilers disagree */
    convention->is_lost |= layout->is_unknown || (is_empty && machine != EM_X86_64);
    struct place place = machine == EM_X86_64    ? pass_on_amd64(convention, layout)
                         : machine == EM_AARCH64 ? pass_on_arm64(convention, layout)
                                                 : on_stack(convention, layout->size, 0);
    return convention->is_lost ? (struct place){0} : place;
}

static bool is_indirect_on_arm64(const struct machine *machine, const struct layout *layout)
{
    return machine->elf_machine == EM_AARCH64 && layout->size > TWO_WORDS && !arm64_vectors(layout);
}

struct place convention_next(struct convention *convention, Dwarf_Die *type)
{
    const struct machine *machine = convention->machine;
    struct layout layout = layout_of(machine, type), pointer = pointer_layout(machine);
    if (!layout.is_by_reference && (layout.is_unknown || !is_indirect_on_arm64(machine, &layout)))
        return pass(convention, &layout);
    struct place address = pass(convention, &pointer);
    return place_at(place_read(&address, 0, machine->word), 0);
}

struct place convention_start(struct convention *convention, const struct machine *machine, Dwarf_Die *result)
{
    *convention = (struct convention){.machine = machine};
    if (!result)
        return (struct place){0};
    struct layout layout = layout_of(machine, result), pointer = pointer_layout(machine);
    bool is_arm64 = machine->elf_machine == EM_AARCH64, is_x86 = machine->elf_machine == EM_386;
    bool is_float = layout.has_float[0] && !layout.has_integer[0];
    struct value_source first = source_register(0);

    /* The caller passes the address for such a result. arm64 has a register for that, and does not give the
     * address back. */
    if (is_arm64 && (layout.is_unknown || layout.is_by_reference || is_indirect_on_arm64(machine, &layout)))
        return (struct place){0};
    bool is_complex = types_number(result, DW_AT_encoding) == DW_ATE_complex_float;
    convention->is_lost = layout.is_unknown || (is_complex && (is_x86 || layout.has_long_double));
    if (layout.is_by_reference || (is_x86 ? !layout.is_scalar : !is_arm64 && amd64_uses_memory(&layout))) {
        pass(convention, &pointer);
        return convention->is_lost ? (struct place){0} : place_at(first, 0);
    }
    /* The registers of the x87 are not read. */
    if (convention->is_lost || layout.has_long_double || (is_x86 && is_float))
        return (struct place){0};
    if (is_float)
        return (struct place){.offset = WORD, .pieces = {source_register(machine->first_vector)}};
    if (is_x86)
        return (struct place){.pieces = {first}};
    return (struct place){.offset = WORD, .pieces = {first, source_register(SECOND_RESULT)}};
}
