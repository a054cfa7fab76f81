#include "tool/amd64/flag_use.h"

#include "tool/amd64/bytes.h"
#include "tool/objects.h"
#include "pub_tool_aspacemgr.h"

enum { MOST_INSTRUCTIONS = 24, MOST_PREFIXES = 4, LONGEST_INSTRUCTION = 16 };

FlagUse flag_use_around(Addr address)
{
    const NSegment *segment = VG_(am_find_nsegment)(address);
    if (!segment || segment->kind != SkFileC || !segment->hasR || segment->hasW ||
        objects_mapping(address)->object->generated)
        return (FlagUse){0, 0};
    return (FlagUse){segment->start, segment->end - LONGEST_INSTRUCTION};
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

/* add, or, and, sub, xor, cmp, test and neg; but not adc and sbb. */
static bool sets_all_flags(const UChar *opcode)
{
    UInt extension = opcode[1] >> 3 & 7;
    switch (*opcode) {
    case 0x00 ... 0x0d:
    case 0x20 ... 0x3d:
        return (*opcode & 7) < 6;
    case 0x80:
    case 0x81:
    case 0x83:
        return extension != 2 && extension != 3;
    case 0x84:
    case 0x85:
    case 0xa8:
    case 0xa9:
        return true;
    case 0xf6:
    case 0xf7:
        return extension == 0 || extension == 3;
    default:
        return false;
    }
}

/* The instruction that runs after this one, if this one leaves the flags alone. Else NULL. */
static const UChar *follow(const UChar *opcode, UInt immediate, bool wide)
{
    const UChar *rest = opcode + 1;
    switch (*opcode) {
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
        return *rest & 0x38 ? NULL : skip_operand(rest) + (*opcode & 1 ? immediate : 1);
    case 0xe8 ... 0xe9: /* call, jmp */
        return immediate == 4 ? rest + 4 + (Int)get_32(rest) : NULL;
    case 0xeb:
        return rest + 1 + (Char)*rest;
    case 0x0f:
        break;
    default:
        return NULL;
    }
    switch (*rest) {
    case 0x10 ... 0x17: /* moves of vectors */
    case 0x28 ... 0x29:
    case 0x6c ... 0x6f:
    case 0x7e ... 0x7f:
    case 0xd6:
    case 0x1e ... 0x1f: /* endbr64, nop */
    case 0xb6 ... 0xb7: /* movz, movs */
    case 0xbe ... 0xbf:
    case 0xef: /* pxor */
        return skip_operand(rest + 1);
    default:
        return NULL;
    }
}

bool flag_use_is_none(const FlagUse *code, Addr address)
{
    for (int i = 0; i < MOST_INSTRUCTIONS && code->start <= address && address < code->end; i++) {
        const UChar *at = (const UChar *)address;
        bool narrow = false, wide = false;
        for (int n = 0; n < MOST_PREFIXES && (*at == 0x66 || *at == 0x2e || *at == 0x64 || (*at | 1) == 0xf3);
             n++)
            narrow |= *at++ == 0x66;
        if ((*at & 0xf0) == 0x40)
            wide = *at++ & 8;
        if (sets_all_flags(at))
            return true;
        address = (Addr)follow(at, narrow && !wide ? 2 : 4, wide);
    }
    return false;
}
