#include "tool/direct/emit.h"

#include "tool/direct/machine.h"
#include "pub_tool_vkiscnums.h"

enum { MOST_BYTES = 160 << 20 };

/* In the tool's image, so that the Machine, and most of a program's own data, are within 32 bits of it. */
static uint8_t memory[MOST_BYTES] __attribute__((aligned(VKI_PAGE_SIZE)));

struct Areas areas;

void emit_init(size_t size)
{
    UInt protection = VKI_PROT_READ | VKI_PROT_WRITE | VKI_PROT_EXEC;
    if (sr_isError(core_syscall(__NR_mprotect, (UWord)memory, sizeof memory, protection, 0)))
        host_fail("the system allows no memory to be both writable and executable");
    VG_(am_notify_mprotect)((Addr)memory, sizeof memory, protection);
    size = size < sizeof memory ? size : sizeof memory;
    areas.hot = (Area){memory, memory, memory + size / 2};
    areas.cold = (Area){areas.hot.end, areas.hot.end, memory + size};
    areas.current = &areas.hot;
}

void emit_reset(void)
{
    areas.hot.next = areas.hot.start;
    areas.cold.next = areas.cold.start;
}

void emit_bytes(const void *bytes, size_t count)
{
    uint8_t *out = areas.current->next;
    for (size_t i = 0; i < count; i++)
        out[i] = ((const uint8_t *)bytes)[i];
    areas.current->next = out + count;
}

void emit_32(uint32_t value)
{
    __builtin_memcpy(areas.current->next, &value, sizeof value);
    areas.current->next += sizeof value;
}

void emit_aim(uint8_t *end, const void *to)
{
    int32_t distance = (const uint8_t *)to - end;
    __builtin_memcpy(end - sizeof distance, &distance, sizeof distance);
}

static uint8_t *emit_distance(const void *to)
{
    emit_32(0);
    emit_aim(emit_here(), to);
    return emit_here();
}

static void emit_opcode(unsigned opcode, unsigned reg, unsigned index, unsigned base)
{
    emit_byte(0x40 | REX_W | (reg >> 3) * REX_R | (index >> 3) * REX_X | (base >> 3) * REX_B);
    emit_byte(opcode);
}

static void emit_modrm(unsigned mode, unsigned reg, unsigned rm)
{
    emit_byte(mode << 6 | (reg & 7) << 3 | (rm & 7));
}

void emit_variable(Operation operation, unsigned reg, const void *variable)
{
    emit_opcode(operation, reg, 0, 0);
    emit_modrm(0, reg, RBP);
    emit_distance(variable);
}

void emit_based(Operation operation, unsigned reg, unsigned base, int32_t offset)
{
    bool is_short = offset == (int8_t)offset;
    emit_opcode(operation, reg, 0, base);
    emit_modrm(is_short ? 1 : 2, reg, base);
    if ((base & 7) == RSP)
        emit_modrm(0, RSP, RSP);
    if (is_short)
        emit_byte(offset);
    else
        emit_32(offset);
}

void emit_indexed(Operation operation, unsigned reg, unsigned base, unsigned index)
{
    REQUIRE((base & 7) != RBP && index != RSP); /* those would mean none */
    emit_opcode(operation, reg, index, base);
    emit_modrm(0, reg, RSP);
    emit_modrm(0, index, base);
}

void emit_move(unsigned to, unsigned from)
{
    emit_opcode(LOAD, to, 0, from);
    emit_modrm(3, to, from);
}

void emit_constant(unsigned reg, uint64_t value)
{
    bool is_long = value >> 32;
    if (is_long || reg >= R8)
        emit_byte(0x40 | is_long * REX_W | (reg >> 3) * REX_B);
    emit_byte(0xb8 | (reg & 7));
    emit_32(value);
    if (is_long)
        emit_32(value >> 32);
}

void emit_store_32(const void *variable, uint32_t value)
{
    EMIT("\xc7\x05");
    emit_distance((const uint8_t *)variable - sizeof value);
    emit_32(value);
}

uint8_t *emit_jump(unsigned condition, const void *to)
{
    if (condition != ALWAYS)
        emit_byte(0x0f);
    emit_byte(condition == ALWAYS ? 0xe9 : 0x80 | condition);
    return emit_distance(to);
}

uint8_t *emit_call(const void *to)
{
    emit_byte(0xe8);
    return emit_distance(to);
}

void emit_jump_through(const void *variable)
{
    EMIT("\xff\x25");
    emit_distance(variable);
}

void emit_call_through(const void *variable)
{
    EMIT("\xff\x15");
    emit_distance(variable);
}

void emit_divert(uint8_t *place, const void *to)
{
    *place = 0xe9;
    emit_aim(place + JUMP_SIZE, to);
}

void emit_compare(const void *variable, uint32_t value, bool is_long)
{
    if (is_long)
        emit_byte(0x40 | REX_W);
    EMIT("\x81\x3d");
    emit_distance((const uint8_t *)variable - sizeof value);
    emit_32(value);
}

void emit_save_flags(void)
{
    EMIT("\x9f\x0f\x90\xc0"); /* lahf; seto %al */
}

void emit_restore_flags(void)
{
    EMIT("\x04\x7f\x9e"); /* add $0x7f, %al; sahf */
}
