#include "tool/vex/amd64/flag_use.h"

#include "tool/vex/amd64/bytes.h"
#include "tool/code/objects.h"
#include "pub_tool_aspacemgr.h"
#include "pub_tool_tooliface.h"

enum { MOST_INSTRUCTIONS = 24, MOST_PREFIXES = 4, LONGEST_INSTRUCTION = 16 };

static bool patches_code;

/* A block depends on the code that was looked at for it, but the core discards it only for a change to its
 * own. So once the program makes a file's code writable, all is translated again, with no looking ahead. */
static void note_protection(Addr start, SizeT size, Bool readable, Bool writable, Bool executable)
{
    (void)readable, (void)executable;
    for (Addr address = start; writable && !patches_code && address - start < size;) {
        const NSegment *segment = VG_(am_find_nsegment)(address);
        if (!segment)
            return;
        address = segment->end + 1;
        patches_code = segment->kind == SkFileC && segment->hasT;
        if (patches_code)
            core_discard_all();
    }
}

void flag_use_init(void)
{
    VG_(track_change_mem_mprotect)(note_protection);
}

FlagUse flag_use_around(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (patches_code || !segment || segment->kind != SkFileC || !segment->hasR || segment->hasW)
        return (FlagUse){0, 0};
    FlagUse code = {segment->start, segment->end - LONGEST_INSTRUCTION};
    return objects_mapping(address)->object->generated ? (FlagUse){0, 0} : code;
}

static const UChar *skip_operand(const UChar *modrm)
{
    UInt mode = *modrm >> 6, base = *modrm++ & 7;
    if (mode == 3)
        return modrm;
    if (base == 4)
        base = *modrm++ & 7;
    return modrm + (mode == 1 ? 1 : mode == 2 || base == 5 ? 4 : 0);
}

/* Some opcodes stand for eight operations, told apart in the next byte. */
static UInt operation(const UChar *opcode)
{
    return opcode[1] >> 3 & 7;
}

/* adc and sbb among arithmetic, rcl and rcr among shifts. */
static bool takes_carry(const UChar *opcode)
{
    return operation(opcode) == 2 || operation(opcode) == 3;
}

static bool sets_all_flags(const UChar *opcode)
{
    switch (*opcode) {
    case 0x00 ... 0x0d: /* add, or */
    case 0x20 ... 0x3d: /* and, sub, xor, cmp */
        return (*opcode & 7) < 6;
    case 0x80 ... 0x81: /* the same with an immediate */
    case 0x83:
        return !takes_carry(opcode);
    case 0x84 ... 0x85: /* test */
    case 0xa8 ... 0xa9:
        return true;
    case 0xf6 ... 0xf7: /* test, neg */
        return operation(opcode) == 0 || operation(opcode) == 3;
    default:
        return false;
    }
}

/* `follow`, for an opcode that comes after 0x0f. */
static const UChar *follow_escaped(const UChar *opcode)
{
    switch (*opcode) {
    case 0x10 ... 0x17: /* vectors */
    case 0x28 ... 0x2f:
    case 0x50 ... 0x6f:
    case 0x74 ... 0x76:
    case 0x7e ... 0x7f:
    case 0xd1 ... 0xfe:
    case 0x1e ... 0x1f: /* endbr64, nop */
    case 0xaf:          /* imul */
    case 0xb6 ... 0xb7: /* movz, movs */
    case 0xbe ... 0xbf:
        return skip_operand(opcode + 1);
    default:
        return NULL;
    }
}

/* The instruction that runs after this one, if nothing but the flags can depend on the flags. Else NULL.
 * `immediate` is the size of a full immediate operand. */
static const UChar *follow(const UChar *opcode, UInt immediate, bool wide)
{
    const UChar *rest = opcode + 1;
    switch (*opcode) {
    case 0x0f:
        return follow_escaped(rest);
    case 0xc5: /* the short prefix of AVX */
        return follow_escaped(rest + 1);
    case 0x50 ... 0x5f: /* push, pop */
    case 0x90:          /* nop */
    case 0x98 ... 0x99: /* sign extension */
        return rest;
    case 0x63:          /* movslq */
    case 0x88 ... 0x8b: /* mov */
    case 0x8d:          /* lea */
        return skip_operand(rest);
    case 0xb8 ... 0xbf: /* mov of an immediate */
        return rest + (wide ? 8 : immediate);
    case 0xc6 ... 0xc7:
        return operation(opcode) ? NULL : skip_operand(rest) + (*opcode == 0xc7 ? immediate : 1);
    case 0xc1: /* shifts */
    case 0xd1:
    case 0xd3:
        return takes_carry(opcode) ? NULL : skip_operand(rest) + (*opcode == 0xc1);
    case 0xff: /* inc, dec */
        return operation(opcode) < 2 ? skip_operand(rest) : NULL;
    case 0xe8 ... 0xe9: /* call, jmp */
        return immediate == 4 ? rest + 4 + (Int)get_32(rest) : NULL;
    case 0xeb:
        return rest + 1 + (Char)*rest;
    default:
        return NULL;
    }
}

static bool is_prefix(UChar byte)
{
    return byte == 0x66 || byte == 0x2e || byte == 0x64 || byte == 0xf2 || byte == 0xf3;
}

bool flag_use_is_none(const FlagUse *code, Addr address)
{
    for (int i = 0; i < MOST_INSTRUCTIONS && code->start <= address && address < code->end; i++) {
        const UChar *at = (const UChar *)address;
        bool narrow = false, wide = false;
        for (int count = 0; count < MOST_PREFIXES && is_prefix(*at); count++)
            narrow |= *at++ == 0x66;
        if ((*at & 0xf0) == 0x40)
            wide = *at++ & 8;
        if (sets_all_flags(at))
            return true;
        address = (Addr)follow(at, narrow && !wide ? 2 : 4, wide);
    }
    return false;
}
