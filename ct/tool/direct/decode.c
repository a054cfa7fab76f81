#include "tool/direct/decode.h"

/* Each table has a character for each opcode of a map, in rows of 16.
 *
 * A table of *forms* says what follows the opcode, and is the allow-list:
 *     .  declined           m  ModRM                  r  nothing; the opcode names a register
 *     -  nothing            B  ModRM and a byte       s  the same, and a byte
 *     b  a byte             Z  ModRM, 2 or 4 bytes    v  the same, and 2, 4 or 8 bytes
 *     z  2 or 4 bytes       j  a distance of a byte   a  an address
 *     w  2 bytes            J  a distance of 4 bytes  W  ModRM and 2 bytes
 *
 * A table of *destinations* says which named integer register is written. Capitals are for single bytes:
 *     g  Instruction.reg    e  Instruction.rm         x  both
 *
 * A table of *flags* has r for an instruction that reads them, and k for one that replaces them all. */

/* clang-format off */
static const char forms_0[] =
    "mmmmbz..mmmmbz.." "mmmmbz..mmmmbz.." "mmmmbz..mmmmbz.." "mmmmbz..mmmmbz.."
    "................" "rrrrrrrrrrrrrrrr" "...m....zZbB...." "jjjjjjjjjjjjjjjj"
    "BZ.Bmmmmmmmm.m.m" "rrrrrrrr--.-..--" "aaaa----bz------" "ssssssssvvvvvvvv"
    "BBw-..BZ.-......" "mmmm...-mmmmmmmm" "jjjj....JJ.j...." ".....-mm--..--mm";
static const char destinations_0[] =
    "EeGg....EeGg...." "EeGg....EeGg...." "EeGg....EeGg...." "EeGg............"
    "................" "........gggggggg" "...g.....g.g...." "................"
    "Ee.e..XxEeGg.g.e" ".ggggggg........" "................" "GGGGGGGGgggggggg"
    "Ee....Ee........" "EeEe............" "................" "......Ee......Ee";
static const char flags_0[] =
    "kkkkkk..kkkkkk.." "rrrrrr..rrrrrr.." "kkkkkk..kkkkkk.." "kkkkkk..kkkkkk.."
    "................" "................" "................" "rrrrrrrrrrrrrrrr"
    "kk.kkk.........." "...............r" "........kk......" "................"
    "................" "................" "rr.............." ".....r..........";

static const char forms_1[] =
    ".m...........m.." "mmmmmmmmmmmmmmmm" "........mmmmmmmm" ".-.............."
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm-Wm..mmmm"
    "JJJJJJJJJJJJJJJJ" "mmmmmmmmmmmmmmmm" "...mBm.....mBmmm" "mm.m..mmm.Bmmmmm"
    "mmBmBBBmrrrrrrrr" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmm.";
static const char destinations_1[] =
    "................" "................" "................" "................"
    "gggggggggggggggg" "g..............." "................" "................"
    "................" "EEEEEEEEEEEEEEEE" "....ee.....eee.g" "Ee.e..ggg.eegggg"
    "Xx...g..gggggggg" ".......g........" "................" "................";
static const char flags_1[] =
    "................" "................" "................" "................"
    "rrrrrrrrrrrrrrrr" "................" "................" "................"
    "rrrrrrrrrrrrrrrr" "rrrrrrrrrrrrrrrr" "................" "................"
    "................" "................" "................" "................";

static const char forms_2[] =
    "mmmmmmmmmmmm...." "m...mm.m....mmm." "mmmmmm..mmmm...." "mmmmmm.mmmmmmmmm"
    "mm.............." "................" "................" "................"
    "................" "................" "................" "................"
    "........mmmmmm.m" "...........mmmmm" "................" "mm....m.........";
static const char forms_3[] =
    "........BBBBBBBB" "....BBBB........" "BBB............." "................"
    "BBB.B..........." "................" "BBBB............" "................"
    "................" "................" "................" "................"
    "............B.BB" "...............B" "................" "................";

/* With a VEX or an EVEX prefix. AMX, FMA4 and the instructions of APX are left out. */
static const char vector_forms_1[] =
    "................" "mmmmmmmm........" "........mmmmmmmm" "................"
    ".mm.mmmm..mm...." "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "BBBBmmm-mmmmmmmm"
    "................" "mmmm....mm......" "..............m." "................"
    "..B.BBB........." "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmm.";
static const char vector_forms_2[] =
    "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm" "mmmmmmmmmmmmmmmm"
    "mmmmmmmm....mmmm" "mmmmmm..mmmm...." "..mmmmm.m......." "mmmm.mmmmmmmmmmm"
    "...m....mmmmmmmm" "mmmm..mmmmmmmmmm" "mmmm..mmmmmmmmmm" "mm..mmmmmmmmmmmm"
    "....m.mmm.mmmm.m" "..mm......mmmmmm" "................" "..mm.mmm........";
static const char vector_forms_3[] =
    "BBBBBBB.BBBBBBBB" "....BBBBBBBB.BBB" "BBBB.BBB........" "BBBB....BBBB..BB"
    "BBBBB.B...BBB..." "BB..BBBB........" "BBBB..BB........" "BBBB............"
    "................" "................" "................" "................"
    "..B...........BB" "..............BB" "................" "B...............";
/* Half precision, with an EVEX prefix. */
static const char vector_forms_5[] =
    "................" "mm...........m.." "..........m.mmmm" "................"
    "................" ".m......mmmmmmmm" "..............m." "........mmmmmmm."
    "................" "................" "................" "................"
    "................" "................" "................" "................";
static const char vector_forms_6[] =
    "................" "...m............" "............mm.." "................"
    "..mm........mmmm" "......mm........" "................" "................"
    "................" "......mmmmmmmmmm" "......mmmmmmmmmm" "......mmmmmmmmmm"
    "................" "......mm........" "................" "................";
/* clang-format on */

enum { MAP_COUNT = 8, PREFIX_SHORT_OPERAND = 0x66 };

static const char *const forms[][MAP_COUNT] = {
    [ENCODING_LEGACY] = {forms_0, forms_1, forms_2, forms_3},
    [ENCODING_VEX] = {NULL, vector_forms_1, vector_forms_2, vector_forms_3},
    [ENCODING_EVEX] = {NULL, vector_forms_1, vector_forms_2, vector_forms_3, NULL, vector_forms_5,
                       vector_forms_6},
};

typedef struct {
    Instruction instruction;
    const uint8_t *start, *next;
    bool has_rex, locked;
    uint8_t selector; /* the 66, f2 or f3 prefix that selects among instructions with one opcode, or 0 */
    uint8_t third;    /* the register that a VEX or an EVEX prefix names */
    uint8_t group;    /* the ModRM byte's register field as a part of the opcode */
} Decoder;

static bool within(unsigned value, unsigned first, unsigned last)
{
    return value - first <= last - first;
}

static void read_prefixes(Decoder *decoder)
{
    Instruction *instruction = &decoder->instruction;
    for (; decoder->next - decoder->start < LONGEST_INSTRUCTION; decoder->next++) {
        uint8_t byte = *decoder->next;
        if (byte == PREFIX_SHORT_OPERAND)
            instruction->short_operand = true;
        else if (byte == 0x67)
            instruction->short_address = true;
        else if (byte == PREFIX_REPEAT || byte == PREFIX_REPEAT_UNEQUAL)
            instruction->repeat = byte;
        else if (byte == 0x64 || byte == 0x65)
            instruction->segment = byte;
        else if (byte == 0xf0)
            decoder->locked = true;
        else if (byte != 0x26 && byte != 0x2e && byte != 0x36 && byte != 0x3e)
            break;
    }
    decoder->selector = instruction->repeat ? instruction->repeat : instruction->short_operand * 0x66;
    decoder->has_rex = within(*decoder->next, 0x40, 0x4f);
    if (decoder->has_rex)
        instruction->rex = *decoder->next++ & 0xf;
}

/* These prefixes hold the REX bits and a third register inverted. */
static void read_vector_prefix(Decoder *decoder)
{
    static const uint8_t selectors[] = {0, PREFIX_SHORT_OPERAND, PREFIX_REPEAT, PREFIX_REPEAT_UNEQUAL};
    Instruction *instruction = &decoder->instruction;
    const uint8_t *prefix = decoder->next;
    bool is_short = prefix[0] == 0xc5, is_evex = prefix[0] == 0x62;
    uint8_t last = prefix[is_short ? 1 : 2];
    instruction->encoding = is_evex ? ENCODING_EVEX : ENCODING_VEX;
    instruction->rex = is_short ? ~last >> 5 & REX_R : (~prefix[1] >> 5 & 7) | (last >> 7) * REX_W;
    instruction->map = is_short ? 1 : prefix[1] & (is_evex ? 0xf : 0x1f);
    if (instruction->map >= MAP_COUNT || (is_evex && !(last & 4)))
        instruction->map = 0; /* which has no table */
    decoder->third = ~last >> 3 & 0xf;
    decoder->selector = selectors[last & 3];
    decoder->next += is_short ? 2 : is_evex ? 4 : 3;
    instruction->named = 1 << decoder->third;
}

static void read_opcode(Decoder *decoder)
{
    Instruction *instruction = &decoder->instruction;
    const uint8_t *bytes = decoder->next;
    if (bytes[0] == 0xc4 || bytes[0] == 0xc5 || bytes[0] == 0x62) {
        read_vector_prefix(decoder);
    } else if (bytes[0] == 0x0f) {
        instruction->map = bytes[1] == 0x38 ? 2 : bytes[1] == 0x3a ? 3 : 1;
        decoder->next += instruction->map == 1 ? 1 : 2;
    }
    instruction->opcode = *decoder->next++;
}

static int32_t read_signed(Decoder *decoder, unsigned size)
{
    int32_t value = 0;
    if (size == 1)
        value = *decoder->next - (*decoder->next & 0x80) * 2;
    else if (size == 4)
        __builtin_memcpy(&value, decoder->next, sizeof value);
    decoder->next += size;
    return value;
}

static uint8_t name_register(Decoder *decoder, unsigned field, unsigned rex_bit)
{
    uint8_t number = (field & 7) + (decoder->instruction.rex & rex_bit ? 8 : 0);
    decoder->instruction.named |= 1 << number;
    return number;
}

static void read_operand(Decoder *decoder)
{
    enum { IN_REGISTER = 3, HAS_INDEX_BYTE = 4, NO_BASE = 5 };
    Instruction *instruction = &decoder->instruction;
    instruction->operand_at = decoder->next - decoder->start;
    unsigned modrm = *decoder->next++, mode = modrm >> 6, base = modrm & 7;
    decoder->group = modrm >> 3 & 7;
    instruction->reg = name_register(decoder, decoder->group, REX_R);
    instruction->in_memory = mode != IN_REGISTER;
    if (mode == IN_REGISTER) {
        instruction->rm = name_register(decoder, base, REX_B);
    } else {
        instruction->rip_relative = mode == 0 && base == NO_BASE;
        if (base == HAS_INDEX_BYTE) {
            unsigned byte = *decoder->next++, index = name_register(decoder, byte >> 3, REX_X);
            instruction->index = index == RSP ? NO_REGISTER : index;
            base = byte & 7;
        }
        bool has_base = mode != 0 || base != NO_BASE;
        if (has_base)
            instruction->base = name_register(decoder, base, REX_B);
        instruction->displacement = read_signed(decoder, mode == 1 ? 1 : mode == 2 || !has_base ? 4 : 0);
    }
    instruction->operand_size = decoder->next - decoder->start - instruction->operand_at;
}

static void read_form(Decoder *decoder, char form)
{
    Instruction *instruction = &decoder->instruction;
    bool is_long = instruction->rex & REX_W;
    unsigned word = instruction->short_operand && !is_long ? 2 : 4;
    if (form == 'm' || form == 'B' || form == 'Z' || form == 'W')
        read_operand(decoder);
    else if (form == 'r' || form == 's' || form == 'v')
        instruction->reg = name_register(decoder, instruction->opcode, REX_B);

    /* In these two groups, only `test` has a constant. */
    if (instruction->map == 0 && within(instruction->opcode, 0xf6, 0xf7) && decoder->group < 2)
        form = instruction->opcode == 0xf6 ? 'B' : 'Z';

    if (form == 'j' || form == 'J')
        instruction->displacement = read_signed(decoder, form == 'j' ? 1 : 4);
    else if (form == 'w')
        instruction->displacement = decoder->next[0] | decoder->next[1] << 8;
    decoder->next += form == 'b' || form == 'B' || form == 's' ? 1
                     : form == 'z' || form == 'Z'              ? word
                     : form == 'v'                             ? (is_long ? 8 : word)
                     : form == 'a'                             ? (instruction->short_address ? 4 : 8)
                     : form == 'w' || form == 'W'              ? 2
                                                               : 0;
}

static Kind string_kind(const Instruction *instruction)
{
    bool compares = (instruction->opcode & 0xf6) == 0xa6;
    if (!instruction->repeat)
        return KIND_PLAIN;
    if (instruction->short_address || (!compares && instruction->repeat != PREFIX_REPEAT))
        return KIND_DECLINED;
    return compares ? KIND_REPEAT_WHILE : KIND_REPEAT;
}

static Kind kind_in_map_0(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    unsigned group = decoder->group;
    switch (instruction->opcode) {
    case 0x70 ... 0x7f:
        return KIND_BRANCH;
    case 0x8f:
    case 0xc6:
    case 0xc7:
        return group == 0 ? KIND_PLAIN : KIND_DECLINED;
    case 0x90: /* pause */
        return instruction->repeat == PREFIX_REPEAT ? KIND_DECLINED : KIND_PLAIN;
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return string_kind(instruction);
    case 0xc2:
    case 0xc3:
        return KIND_RETURN;
    case 0xe0 ... 0xe3:
        return KIND_LOOP;
    case 0xe8:
        return KIND_CALL;
    case 0xe9:
    case 0xeb:
        return KIND_JUMP;
    case 0xfe:
        return group < 2 ? KIND_PLAIN : KIND_DECLINED;
    case 0xff:
        return group == 2                ? KIND_CALL_INDIRECT
               : group == 4              ? KIND_JUMP_INDIRECT
               : group < 2 || group == 6 ? KIND_PLAIN
                                         : KIND_DECLINED;
    default:
        return KIND_PLAIN;
    }
}

/* 0f ae: the state of the vector unit, fences, and flushes of the cache. To Valgrind, clflush means that code
 * may have changed. */
static Kind state_kind(const Decoder *decoder)
{
    unsigned group = decoder->group;
    if (!decoder->instruction.in_memory)
        return group >= 5 && !decoder->selector ? KIND_PLAIN : KIND_DECLINED;
    if (decoder->selector)
        return decoder->selector == PREFIX_SHORT_OPERAND && group >= 6 ? KIND_PLAIN : KIND_DECLINED;
    return group < 4    ? KIND_PLAIN
           : group == 5 ? KIND_RESTORE_STATE
           : group == 7 ? KIND_DECLINED
                        : KIND_SAVE_STATE;
}

static Kind kind_in_map_1(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    switch (instruction->opcode) {
    case 0x01:
        return decoder->start[instruction->operand_at] == 0xf9 ? KIND_READ_CLOCK : KIND_DECLINED;
    case 0x31:
        return KIND_READ_CLOCK;
    case 0x78 ... 0x79: /* extrq and insertq */
        return decoder->selector ? KIND_PLAIN : KIND_DECLINED;
    case 0x80 ... 0x8f:
        return KIND_BRANCH;
    case 0xae:
        return state_kind(decoder);
    case 0xc7:
        return !instruction->in_memory                     ? KIND_DECLINED
               : decoder->group == 1                       ? KIND_PLAIN /* cmpxchg8b and cmpxchg16b */
               : decoder->group == 4 && !decoder->selector ? KIND_SAVE_STATE
                                                           : KIND_DECLINED;
    default:
        return KIND_PLAIN;
    }
}

static Kind kind_of(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    unsigned opcode = instruction->opcode;
    if (instruction->encoding == ENCODING_EVEX) /* on integer registers, that is APX */
        return instruction->map > 1 && opcode >= 0xf0 ? KIND_DECLINED : KIND_PLAIN;
    if (instruction->encoding == ENCODING_VEX)
        return KIND_PLAIN;
    if (instruction->map < 2)
        return instruction->map ? kind_in_map_1(decoder) : kind_in_map_0(decoder);
    bool uses_key_locker = within(opcode, 0xdb, 0xdf) && instruction->repeat;
    bool writes_shadow_stack = opcode == 0xf6 && !decoder->selector;
    return instruction->map == 2 && (uses_key_locker || writes_shadow_stack) ? KIND_DECLINED : KIND_PLAIN;
}

/* The destination of an instruction on integers. */
static char integer_destination(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    unsigned opcode = instruction->opcode, group = decoder->group;
    if (instruction->map == 1)
        return opcode == 0xba && group == 4 ? '.' : destinations_1[opcode];
    bool only_reads = (within(opcode, 0x80, 0x83) && group == 7) || (opcode == 0xff && group >= 2) ||
                      (within(opcode, 0xf6, 0xf7) && !within(group, 2, 3));
    return only_reads ? '.' : opcode == 0x90 && instruction->reg != RAX ? 'g' : destinations_0[opcode];
}

/* The same for the vector instructions, and those that came with them. */
static char other_destination(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    bool is_scalar = decoder->selector == PREFIX_REPEAT || decoder->selector == PREFIX_REPEAT_UNEQUAL;
    switch (instruction->map << 8 | instruction->opcode) {
    case 0x178 ... 0x179:
        return is_scalar && instruction->encoding == ENCODING_EVEX ? 'g' : '.';
    case 0x12c ... 0x12d:
    case 0x52c ... 0x52d:
    case 0x578 ... 0x579:
        return is_scalar ? 'g' : '.';
    case 0x17e:
        return is_scalar ? '.' : 'e';
    case 0x2f1:
        return decoder->selector == PREFIX_REPEAT_UNEQUAL ? 'g' : '.';
    case 0x150:
    case 0x193:
    case 0x1c5:
    case 0x1d7:
    case 0x2f0:
    case 0x2f2:
    case 0x2f5 ... 0x2f7:
    case 0x3f0:
        return 'g';
    case 0x314 ... 0x317:
    case 0x57e:
        return 'e';
    default:
        return '.';
    }
}

static uint16_t written_registers(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    char destination = '.';
    if (instruction->encoding == ENCODING_LEGACY && instruction->map < 2)
        destination = integer_destination(decoder);
    if (destination == '.')
        destination = other_destination(decoder);

    char which = destination | ('a' - 'A');
    unsigned written = (which == 'g' || which == 'x' ? 1U << instruction->reg : 0) |
                       (which == 'e' || which == 'x' ? 1U << instruction->rm : 0);
    if (which != destination && !decoder->has_rex) /* 4 to 7 are then the second bytes of 0 to 3 */
        written = (written | written >> 4) & 0xf;
    bool writes_third = instruction->opcode == 0xf3 || instruction->opcode == 0xf6; /* the blsr group, mulx */
    if (instruction->encoding == ENCODING_VEX && instruction->map == 2 && writes_third)
        written |= 1U << decoder->third;
    return written;
}

static FlagUse flag_use(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    unsigned opcode = instruction->opcode, group = decoder->group;
    if (instruction->encoding != ENCODING_LEGACY || instruction->map == 3)
        return FLAGS_PASS;
    if (instruction->map == 2)
        return opcode == 0xf6 ? FLAGS_READ : FLAGS_PASS; /* adcx and adox */
    if (instruction->map == 0) {
        bool shifts = within(opcode, 0xc0, 0xc1) || within(opcode, 0xd0, 0xd3);
        bool takes_carry = (shifts || within(opcode, 0x80, 0x83)) && within(group, 2, 3);
        bool moves_on_flags = within(opcode, 0xda, 0xdb) && !instruction->in_memory && group < 4;
        if (takes_carry || moves_on_flags)
            return FLAGS_READ;
        if (within(opcode, 0xf6, 0xf7) && (group < 2 || group == 3)) /* test and neg */
            return FLAGS_REPLACED;
    }
    char use = (instruction->map ? flags_1 : flags_0)[opcode];
    return use == 'r' ? FLAGS_READ : use == 'k' ? FLAGS_REPLACED : FLAGS_PASS;
}

/* Only the common instructions on integer registers are known not to. */
static bool may_fault(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    if (instruction->encoding != ENCODING_LEGACY || decoder->locked)
        return true;
    switch (instruction->map << 8 | instruction->opcode) {
    case 0x8d: /* lea */
        return !instruction->in_memory;
    case 0x11e ... 0x11f: /* endbr64 and nop */
        return false;
    case 0xf6 ... 0xf7:
        return instruction->in_memory || decoder->group >= 6;
    case 0xff:
        return instruction->in_memory || decoder->group >= 2;
    case 0x00 ... 0x3f:
    case 0x63:
    case 0x69:
    case 0x6b:
    case 0x70 ... 0x8b:
    case 0x90 ... 0x99:
    case 0xa8 ... 0xa9:
    case 0xb0 ... 0xc1:
    case 0xc6 ... 0xc7:
    case 0xd0 ... 0xd3:
    case 0xe9:
    case 0xeb:
    case 0x140 ... 0x14f:
    case 0x180 ... 0x19f:
    case 0x1af:
    case 0x1b6 ... 0x1b7:
    case 0x1be ... 0x1bf:
        return instruction->in_memory;
    default:
        return true;
    }
}

static bool is_wide(const Instruction *instruction)
{
    unsigned opcode = instruction->opcode;
    bool on_masks = instruction->map == 1 ? within(opcode, 0x41, 0x4b) || within(opcode, 0x90, 0x99)
                                          : instruction->map == 3 && within(opcode, 0x30, 0x33);
    return instruction->encoding == ENCODING_EVEX || (instruction->encoding == ENCODING_VEX && on_masks);
}

/* Whether the prefixes make it something that the copier's way of rewriting it would not be. */
static bool has_odd_prefixes(const Decoder *decoder)
{
    const Instruction *instruction = &decoder->instruction;
    bool truncates_target = instruction->short_operand && !(instruction->rex & REX_W);
    return (instruction->rip_relative && instruction->short_address) ||
           (instruction->kind >= KIND_BRANCH && (truncates_target || decoder->locked));
}

/* A client request starts with four rotations of rdi that add up to nothing. */
static bool starts_request(const uint8_t *code)
{
    static const uint8_t rotations[] = {0x48, 0xc1, 0xc7, 3,  0x48, 0xc1, 0xc7, 13,
                                        0x48, 0xc1, 0xc7, 61, 0x48, 0xc1, 0xc7, 51};
    size_t same = 0;
    while (same < sizeof rotations && code[same] == rotations[same])
        same++;
    return same == sizeof rotations;
}

Instruction decode(const uint8_t *code, size_t available)
{
    /* Prefixes and all, no decoding reads further than this. */
    uint8_t padded[2 * LONGEST_INSTRUCTION + 2];
    if (available < sizeof padded) {
        for (size_t i = 0; i < sizeof padded; i++)
            padded[i] = i < available ? code[i] : 0;
        code = padded;
    }
    Decoder decoder = {{.reg = NO_REGISTER, .rm = NO_REGISTER, .base = NO_REGISTER, .index = NO_REGISTER},
                       .start = code,
                       .next = code};
    Instruction *instruction = &decoder.instruction;
    read_prefixes(&decoder);
    read_opcode(&decoder);
    const char *map = forms[instruction->encoding][instruction->map];
    if (!map || map[instruction->opcode] == '.' || starts_request(code))
        return (Instruction){.kind = KIND_DECLINED};
    read_form(&decoder, map[instruction->opcode]);

    instruction->length = decoder.next - code;
    instruction->kind = kind_of(&decoder);
    if (instruction->length > available || instruction->length > LONGEST_INSTRUCTION ||
        has_odd_prefixes(&decoder))
        return (Instruction){.kind = KIND_DECLINED};
    instruction->flags = flag_use(&decoder);
    instruction->written = written_registers(&decoder);
    instruction->may_fault = may_fault(&decoder);
    instruction->is_wide = is_wide(instruction);
    return *instruction;
}
