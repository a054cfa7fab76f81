/* Compares the direct engine's decoder with Zydis. With a number, it sweeps the opcode maps that many times.
 * With a file of raw code, it goes through that.
 *
 * It prints one line for each kind of disagreement, one for each kind of instruction that is declined, and
 * the number of instructions compared. */
#include "tool/direct/decode.h"

#include <Zydis/Zydis.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    ARITHMETIC_FLAGS = ZYDIS_CPUFLAG_CF | ZYDIS_CPUFLAG_PF | ZYDIS_CPUFLAG_AF | ZYDIS_CPUFLAG_ZF |
                       ZYDIS_CPUFLAG_SF | ZYDIS_CPUFLAG_OF,
    RESERVED = 1 << R10 | 1 << R11,
    /* One of these holds the address of an operand that is far from its copy. */
    BORROWED = 0xe0e0,
    ROOM = 48,
};

static ZydisDecoder zydis;
static ZydisDecodedInstruction theirs;
static ZydisDecodedOperand operands[ZYDIS_MAX_OPERAND_COUNT];
static const uint8_t *code;
static long compared;

static void show(const char *what, const char *detail)
{
    printf("%s %s %s", what, detail, ZydisMnemonicGetString(theirs.mnemonic));
    for (int i = 0; i < (theirs.length ? theirs.length : 8); i++)
        printf(" %02x", code[i]);
    puts("");
}

#define EXPECT(condition, what)                                                                              \
    do {                                                                                                     \
        static bool was_shown[ZYDIS_MNEMONIC_MAX_VALUE + 1];                                                 \
        if (!(condition) && !was_shown[theirs.mnemonic]) {                                                   \
            was_shown[theirs.mnemonic] = true;                                                               \
            show("wrong", what);                                                                             \
        }                                                                                                    \
    } while (0)

static unsigned integer_bit(ZydisRegister name)
{
    ZydisRegister whole = ZydisRegisterGetLargestEnclosing(ZYDIS_MACHINE_MODE_LONG_64, name);
    return ZydisRegisterGetClass(whole) == ZYDIS_REGCLASS_GPR64 ? 1U << ZydisRegisterGetId(whole) : 0;
}

typedef struct {
    unsigned named, implied, written; /* integer registers; only named ones count as written */
    bool touches_memory, uses_masks, changes_rip, changes_system_register;
    const ZydisDecodedOperand *relative; /* to rip */
} Uses;

static Uses find_uses(void)
{
    Uses uses = {0};
    for (const ZydisDecodedOperand *operand = operands; operand < operands + theirs.operand_count;
         operand++) {
        bool is_named = operand->visibility == ZYDIS_OPERAND_VISIBILITY_EXPLICIT;
        bool is_written = operand->actions & ZYDIS_OPERAND_ACTION_MASK_WRITE;
        unsigned bits = 0;
        if (operand->type == ZYDIS_OPERAND_TYPE_MEMORY) {
            /* With 32-bit addresses, Zydis 4.0 finds r13d in the encoding that means no base. */
            bool has_base = !(theirs.attributes & ZYDIS_ATTRIB_HAS_SIB && theirs.raw.modrm.mod == 0 &&
                              theirs.raw.sib.base == RBP && is_named);
            bits = (has_base ? integer_bit(operand->mem.base) : 0) | integer_bit(operand->mem.index);
            uses.touches_memory |= operand->mem.type != ZYDIS_MEMOP_TYPE_AGEN;
            if (operand->mem.base == ZYDIS_REGISTER_RIP || operand->mem.base == ZYDIS_REGISTER_EIP)
                uses.relative = operand;
        } else if (operand->type == ZYDIS_OPERAND_TYPE_REGISTER) {
            ZydisRegisterClass class = ZydisRegisterGetClass(operand->reg.value);
            bits = integer_bit(operand->reg.value);
            uses.written |= is_named && is_written ? bits : 0;
            uses.uses_masks |= class == ZYDIS_REGCLASS_MASK;
            uses.changes_rip |= class == ZYDIS_REGCLASS_IP && is_written;
            uses.changes_system_register |=
                is_written && (class == ZYDIS_REGCLASS_SEGMENT || class == ZYDIS_REGCLASS_TMM ||
                               operand->reg.value == ZYDIS_REGISTER_PKRU);
        }
        *(is_named ? &uses.named : &uses.implied) |= bits;
    }
    return uses;
}

static Kind expected_kind(void)
{
    bool is_direct = operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (theirs.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || theirs.attributes & ZYDIS_ATTRIB_IS_PRIVILEGED)
        return KIND_DECLINED;
    switch (theirs.mnemonic) {
    case ZYDIS_MNEMONIC_RDTSC:
    case ZYDIS_MNEMONIC_RDTSCP:
        return KIND_READ_CLOCK;
    case ZYDIS_MNEMONIC_XSAVE:
    case ZYDIS_MNEMONIC_XSAVE64:
    case ZYDIS_MNEMONIC_XSAVEC:
    case ZYDIS_MNEMONIC_XSAVEC64:
    case ZYDIS_MNEMONIC_XSAVEOPT:
    case ZYDIS_MNEMONIC_XSAVEOPT64:
        return KIND_SAVE_STATE;
    case ZYDIS_MNEMONIC_XRSTOR:
    case ZYDIS_MNEMONIC_XRSTOR64:
        return KIND_RESTORE_STATE;
    case ZYDIS_MNEMONIC_LOOP:
    case ZYDIS_MNEMONIC_LOOPE:
    case ZYDIS_MNEMONIC_LOOPNE:
    case ZYDIS_MNEMONIC_JECXZ:
    case ZYDIS_MNEMONIC_JRCXZ:
        return KIND_LOOP;
    case ZYDIS_MNEMONIC_JMP:
        return is_direct ? KIND_JUMP : KIND_JUMP_INDIRECT;
    case ZYDIS_MNEMONIC_CALL:
        return is_direct ? KIND_CALL : KIND_CALL_INDIRECT;
    case ZYDIS_MNEMONIC_RET:
        return KIND_RETURN;
    /* Valgrind must see these, or has an answer of its own for them. */
    case ZYDIS_MNEMONIC_CPUID:
    case ZYDIS_MNEMONIC_XGETBV:
    case ZYDIS_MNEMONIC_PAUSE:
    case ZYDIS_MNEMONIC_CLFLUSH:
    case ZYDIS_MNEMONIC_RDRAND:
    case ZYDIS_MNEMONIC_RDSEED:
    case ZYDIS_MNEMONIC_RDPID:
    case ZYDIS_MNEMONIC_POPF:
    case ZYDIS_MNEMONIC_POPFQ:
    case ZYDIS_MNEMONIC_XBEGIN:
        return KIND_DECLINED;
    default:
        break;
    }
    switch (theirs.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
        return KIND_BRANCH;
    case ZYDIS_CATEGORY_STRINGOP:
        return theirs.attributes & (ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE) ? KIND_REPEAT_WHILE
               : theirs.attributes & ZYDIS_ATTRIB_HAS_REP                           ? KIND_REPEAT
                                                                                    : KIND_PLAIN;
    case ZYDIS_CATEGORY_SYSCALL:
    case ZYDIS_CATEGORY_SYSTEM:
    case ZYDIS_CATEGORY_INTERRUPT:
    case ZYDIS_CATEGORY_IO:
    case ZYDIS_CATEGORY_IOSTRINGOP:
    case ZYDIS_CATEGORY_RDWRFSGS:
        return KIND_DECLINED;
    default:
        return KIND_PLAIN;
    }
}

static void compare_flags(const Instruction *ours)
{
    const ZydisAccessedFlags *flags = theirs.cpu_flags;
    unsigned set = flags->modified | flags->set_0 | flags->set_1 | flags->undefined;
    /* A repeated comparison tests only the flags that it has just set. */
    bool reads = flags->tested & ARITHMETIC_FLAGS && expected_kind() != KIND_REPEAT_WHILE;
    EXPECT((ours->flags == FLAGS_READ) == reads, "flags-read");
    /* A shift by zero, and a repeat of no steps, leave the flags as they were. */
    bool always_sets =
        theirs.meta.category != ZYDIS_CATEGORY_SHIFT && theirs.meta.category != ZYDIS_CATEGORY_STRINGOP;
    EXPECT(ours->flags != FLAGS_REPLACED || ((set & ARITHMETIC_FLAGS) == ARITHMETIC_FLAGS && always_sets),
           "flags-replaced");
}

static void compare_operands(const Instruction *ours)
{
    Uses uses = find_uses();
    bool does_nothing =
        theirs.meta.category == ZYDIS_CATEGORY_WIDENOP || theirs.meta.category == ZYDIS_CATEGORY_NOP;
    EXPECT(ours->operand_at == (theirs.attributes & ZYDIS_ATTRIB_HAS_MODRM ? theirs.raw.modrm.offset : 0),
           "modrm");
    EXPECT(ours->rip_relative == (uses.relative != NULL) || does_nothing, "relative");
    EXPECT(!uses.relative || ours->displacement == uses.relative->mem.disp.value, "displacement");
    EXPECT(!uses.relative || !(uses.implied & BORROWED), "borrowed");
    EXPECT(!(uses.named & (RESERVED | BORROWED) & ~ours->named) && !(uses.implied & RESERVED), "named");
    EXPECT(ours->written == uses.written, "written");
    EXPECT(ours->may_fault || !uses.touches_memory || does_nothing, "fault");
    EXPECT(ours->is_wide == (uses.uses_masks || theirs.encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX), "wide");
    EXPECT(uses.changes_rip == (ours->kind >= KIND_BRANCH) && !uses.changes_system_register, "effect");
    bool has_constant = operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE;
    if (ours->kind >= KIND_BRANCH && !ours->operand_at)
        EXPECT(ours->displacement == (has_constant ? operands[0].imm.value.s : 0), "distance");
}

/* Gives the length of the instruction, or 1 if there is none. */
static size_t compare(const uint8_t *start)
{
    code = start;
    Instruction ours = decode(code, ROOM);
    if (ZYAN_FAILED(ZydisDecoderDecodeFull(&zydis, code, ROOM, &theirs, operands)) ||
        strncmp(ZydisISASetGetString(theirs.meta.isa_set), "KNC", 3) == 0) {
        /* The CPU will refuse the copy, unless it is the first Xeon Phi, and the engine must be ready. */
        theirs = (ZydisDecodedInstruction){0};
        EXPECT(ours.kind == KIND_DECLINED || ours.may_fault, "invalid");
        return 1;
    }
    static bool was_declined[ZYDIS_ISA_SET_MAX_VALUE + 1][ZYDIS_MNEMONIC_MAX_VALUE + 1];
    if (ours.kind == KIND_DECLINED) {
        /* Prefixes that no compiler writes are a reason to decline any instruction. */
        bool *was_shown = &was_declined[theirs.meta.isa_set][theirs.mnemonic];
        bool is_ordinary = true;
        for (int i = 0; i < theirs.raw.prefix_count; i++)
            is_ordinary &= theirs.raw.prefixes[i].type != ZYDIS_PREFIX_TYPE_IGNORED &&
                           theirs.raw.prefixes[i].value != 0x67;
        if (is_ordinary && !*was_shown)
            show("declined", ZydisISASetGetString(theirs.meta.isa_set));
        *was_shown |= is_ordinary;
        return theirs.length;
    }
    compared++;
    EXPECT(ours.length == theirs.length, "length");
    EXPECT(ours.kind == expected_kind(), "kind");
    EXPECT(decode(code, ours.length).length == ours.length &&
               decode(code, ours.length - 1).kind == KIND_DECLINED,
           "end-of-memory");
    compare_flags(&ours);
    compare_operands(&ours);
    return theirs.length;
}

static unsigned below(unsigned limit)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (state >> 33) % limit;
}

/* Half of all ModRM bytes name a register, and many of the others are relative to rip. */
static void finish(uint8_t *start, uint8_t *next, unsigned opcode, unsigned group)
{
    *next++ = opcode;
    *next++ = group << 3 | (below(2) ? 0xc0 | below(8) : below(4) ? below(3) << 6 | below(8) : 5);
    for (int i = 0; i < 10; i++)
        *next++ = below(256);
    compare(start);
}

static void sweep_legacy(unsigned opcode, unsigned group)
{
    static const char *const selectors[] = {"", "\x66", "\xf2", "\xf3"}, *const maps[] = {"", "\x0f",
                                                                                          "\x0f\x38",
                                                                                          "\x0f\x3a"};
    static const uint8_t others[] = {0x26, 0x2e, 0x3e, 0x64, 0x65, 0x66, 0x67, 0xf0, 0xf2, 0xf3, 0x48};
    for (int i = 0; i < 16 * 8; i++) {
        uint8_t bytes[ROOM] = {0}, *next = bytes;
        while (below(4) == 0 && next < bytes + LONGEST_INSTRUCTION)
            *next++ = others[below(sizeof others)];
        next = (uint8_t *)stpcpy((char *)next, selectors[i % 4]);
        if (below(3))
            *next++ = 0x40 | below(16);
        finish(bytes, (uint8_t *)stpcpy((char *)next, maps[i / 4 % 4]), opcode, group);
    }
}

/* Most instructions are invalid unless the fields that they do not use have their neutral values. */
static void sweep_vector(unsigned opcode, unsigned group)
{
    for (unsigned i = 0; i < 8 * 4 * 2 * 2; i++) {
        unsigned map = i % 8, third = below(2) ? 15 : below(16),
                 last = (i / 32 % 2) << 7 | third << 3 | (i / 8 % 4);
        unsigned length = i / 64 ? 1 + below(2) : 0, extension = below(2) ? 15 : below(16);
        uint8_t three[ROOM] = {0xc4, extension >> 1 << 5 | map, last | (length > 0) << 2};
        uint8_t two[ROOM] = {0xc5, three[2]};
        uint8_t four[ROOM] = {0x62, extension << 4 | map, last | 4,
                              length << 5 | (below(4) ? 8 | below(2) : below(256))};
        finish(three, three + 3, opcode, group);
        finish(four, four + 4, opcode, group);
        if (map == 1)
            finish(two, two + 2, opcode, group);
    }
}

int main(int count, char **arguments)
{
    (void)count;
    ZydisDecoderInit(&zydis, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    /* These do nothing under Valgrind, as on a CPU that lacks them. */
    ZydisDecoderEnableMode(&zydis, ZYDIS_DECODER_MODE_CET, false);
    ZydisDecoderEnableMode(&zydis, ZYDIS_DECODER_MODE_MPX, false);
    for (int i = 0; i < atoi(arguments[1]) * 256 * 8; i++) {
        sweep_legacy(i / 8 % 256, i % 8);
        sweep_vector(i / 8 % 256, i % 8);
    }
    FILE *file = fopen(arguments[1], "rb");
    if (file) {
        fseek(file, 0, SEEK_END);
        size_t size = ftell(file);
        uint8_t *text = calloc(size + ROOM, 1);
        rewind(file);
        size = fread(text, 1, size, file);
        for (size_t at = 0; at < size;)
            at += compare(text + at);
    }
    printf("compared %ld\n", compared);
    return 0;
}
