#include "tool/direct/cpu.h"

#include "tool/run/options.h"
#include "tool/run/state.h"
#include "pub_tool_machine.h"

#include <cpuid.h>

/* Components of the state that xsave stores. */
enum { STATE_SSE = 0x03, STATE_AVX = 0x07, STATE_WIDE = 0xe7, STATE_HEADER_END = 576 };

enum { EAX, EBX, ECX, EDX, LEAF_STATE = 0xd };

typedef struct {
    uint32_t words[4];
} Answer;

#define BIT(number) (1U << (number))
#define EXTENDED_LEAF(number) (0x80000000U + (number))

/* The words of CPUID that list features. The program sees a real feature there if VEX shows it too, or if it
 * is named here, by its bit. Those only need their instructions to be copied. The names are Linux's. */
typedef struct {
    uint32_t leaf, subleaf, word;
    const char *copied[32];
} FeatureWord;

/* clang-format off */
static const FeatureWord feature_words[] = {
    {1, 0, ECX, {[0] = "sse3", [1] = "pclmulqdq", [9] = "ssse3", [12] = "fma", [13] = "cx16", [19] = "sse4_1",
        [20] = "sse4_2", [22] = "movbe", [23] = "popcnt", [25] = "aes", [26] = "xsave", [27] = "osxsave",
        [28] = "avx", [29] = "f16c"}},
    {1, 0, EDX, {0}},
    {7, 0, EBX, {[3] = "bmi1", [5] = "avx2", [8] = "bmi2", [9] = "erms", [16] = "avx512f", [17] = "avx512dq",
        [19] = "adx", [21] = "avx512ifma", [23] = "clflushopt", [24] = "clwb", [28] = "avx512cd",
        [29] = "sha_ni", [30] = "avx512bw", [31] = "avx512vl"}},
    {7, 0, ECX, {[1] = "avx512vbmi", [6] = "avx512_vbmi2", [8] = "gfni", [9] = "vaes", [10] = "vpclmulqdq",
        [11] = "avx512_vnni", [12] = "avx512_bitalg", [14] = "avx512_vpopcntdq"}},
    {7, 0, EDX, {[4] = "fsrm", [8] = "avx512_vp2intersect", [23] = "avx512_fp16"}},
    {7, 1, EAX, {[4] = "avx_vnni", [5] = "avx512_bf16", [10] = "fzrm", [11] = "fsrs", [12] = "fsrc",
        [23] = "avx_ifma"}},
    {7, 1, EBX, {0}},
    {7, 1, ECX, {0}},
    {7, 1, EDX, {0}},
    {EXTENDED_LEAF(1), 0, ECX, {[0] = "lahf_lm", [5] = "abm", [6] = "sse4a",
        [8] = "3dnowprefetch", [22] = "topoext"}},
    {EXTENDED_LEAF(1), 0, EDX, {0}},
    {EXTENDED_LEAF(8), 0, EBX, {0}},
};
/* clang-format on */
#define FEATURE_WORDS_END (feature_words + sizeof feature_words / sizeof *feature_words)

static struct {
    uint8_t state;       /* the components that the kernel keeps */
    uint8_t shown_state; /* those that the program is told of */
    bool needs_vex;
    uint8_t masks[256];
} cpu;

static Answer ask(uint32_t leaf, uint32_t subleaf)
{
    Answer answer;
    __cpuid_count(leaf, subleaf, answer.words[EAX], answer.words[EBX], answer.words[ECX], answer.words[EDX]);
    return answer;
}

static uint8_t find_state(void)
{
    if ((ask(1, 0).words[ECX] & (bit_OSXSAVE | bit_AVX)) != (bit_OSXSAVE | bit_AVX))
        return STATE_SSE;
    uint32_t enabled, high;
    __asm__("xgetbv" : "=a"(enabled), "=d"(high) : "c"(0));
    /* Moving whole mask registers takes AVX512BW, which only the Xeon Phi lacks. */
    if ((enabled & STATE_WIDE) == STATE_WIDE && ask(7, 0).words[EBX] & bit_AVX512BW)
        return STATE_WIDE;
    return (enabled & STATE_AVX) == STATE_AVX ? STATE_AVX : STATE_SSE;
}

void cpu_init(bool needs_vex)
{
    cpu.needs_vex = needs_vex;
    cpu.state = find_state();
    cpu.shown_state = options.shows_host_cpu && !needs_vex ? cpu.state : cpu.state & STATE_AVX;
    for (unsigned mask = 0; mask < sizeof cpu.masks; mask++)
        cpu.masks[mask] = mask & cpu.shown_state;
}

bool cpu_has_avx(void)
{
    return cpu.state != STATE_SSE;
}

bool cpu_has_wide_registers(void)
{
    return cpu.state == STATE_WIDE;
}

bool cpu_shows_wide_registers(void)
{
    return cpu.shown_state == STATE_WIDE;
}

const uint8_t *cpu_state_masks(void)
{
    return cpu.masks;
}

/* The program is told of plain xsave only, which VEX has too. */
static Answer describe_state(uint32_t component)
{
    if (component > 1)
        return component < 8 && cpu.shown_state & BIT(component) ? ask(LEAF_STATE, component) : (Answer){0};
    if (component == 1)
        return (Answer){0};
    uint32_t last = 31 - __builtin_clz(cpu.shown_state);
    Answer place = last > 1 ? ask(LEAF_STATE, last) : (Answer){{[EBX] = STATE_HEADER_END}};
    uint32_t size = place.words[EBX] + place.words[EAX];
    return (Answer){{cpu.shown_state, size, size, 0}};
}

/* Which core runs the thread would make runs differ. */
static void hide_core(Answer *answer, uint32_t leaf)
{
    if (leaf == 1)
        answer->words[EBX] &= 0xffffff;
    else if (leaf == 0xb || leaf == 0x1f || leaf == EXTENDED_LEAF(0x26))
        answer->words[EDX] = 0;
    else if (leaf == EXTENDED_LEAF(0x1e))
        *answer = (Answer){{[EBX] = answer->words[EBX] & ~0xffU}};
}

static uint32_t copied_features(const FeatureWord *row)
{
    uint32_t features = 0;
    for (unsigned bit = 0; bit < 32 && !cpu.needs_vex; bit++)
        if (row->copied[bit] && (cpu_shows_wide_registers() || !VG_STREQN(6, row->copied[bit], "avx512")))
            features |= BIT(bit);
    return features;
}

char *cpu_host_features(void)
{
    if (!options.shows_host_cpu)
        return NULL;
    char *names = core_format("host");
    for (const FeatureWord *row = feature_words; row < FEATURE_WORDS_END; row++) {
        bool exists = row->leaf <= ask(row->leaf & EXTENDED_LEAF(0), 0).words[EAX];
        uint32_t shown = exists ? ask(row->leaf, row->subleaf).words[row->word] & copied_features(row) : 0;
        for (; shown; shown &= shown - 1) {
            char *longer = core_format("%s %s", names, row->copied[__builtin_ctz(shown)]);
            host_release(names);
            names = longer;
        }
    }
    return names;
}

/* The registers hold VEX's answer. */
static void answer_as_host(Guest *guest, uint32_t leaf, uint32_t subleaf)
{
    VexGuestArchState *registers = &guest->registers;
    ULong *words[] = {&registers->guest_RAX, &registers->guest_RBX, &registers->guest_RCX,
                      &registers->guest_RDX};
    Answer answer = leaf == LEAF_STATE ? describe_state(subleaf) : ask(leaf, subleaf);
    for (const FeatureWord *row = feature_words; row < FEATURE_WORDS_END; row++)
        if (row->leaf == leaf && (leaf != 7 || row->subleaf == subleaf))
            answer.words[row->word] &= *words[row->word] | copied_features(row);
    hide_core(&answer, leaf);
    for (int word = EAX; word <= EDX; word++)
        *words[word] = answer.words[word];
}

static bool is_cpuid(const IRStmt *statement)
{
    return statement->tag == Ist_Dirty && VG_(strstr)(statement->Ist.Dirty.details->cee->name, "_CPUID_");
}

/* In direct runs, VEX gets such an instruction as a block by itself. */
static bool is_xgetbv(const IRStmt *statement)
{
    return statement->tag == Ist_IMark && statement->Ist.IMark.len == 3 &&
           VG_(memcmp)((const void *)statement->Ist.IMark.addr, "\x0f\x01\xd0", 3) == 0;
}

IRSB *cpu_show_host(IRSB *block)
{
    enum { RAX_AT = offsetof(Guest, registers.guest_RAX), RCX_AT = offsetof(Guest, registers.guest_RCX) };
    IRSB *out = deepCopyIRSBExceptStmts(block);
    bool ends_in_xgetbv = false;
    for (Int i = 0; i < block->stmts_used; i++) {
        IRStmt *statement = block->stmts[i];
        ends_in_xgetbv = statement->tag == Ist_IMark ? is_xgetbv(statement) : ends_in_xgetbv;
        IRDirty *call = NULL;
        if (is_cpuid(statement)) {
            call = unsafeIRDirty_0_N(0, IR_HELPER(answer_as_host),
                                     mkIRExprVec_3(IRExpr_GSPTR(),
                                                   ir_assign(out, Ity_I64, IRExpr_Get(RAX_AT, Ity_I64)),
                                                   ir_assign(out, Ity_I64, IRExpr_Get(RCX_AT, Ity_I64))));
            ir_declare_modified(call, RAX_AT, 4 * sizeof(ULong));
        }
        addStmtToIRSB(out, statement);
        if (call)
            addStmtToIRSB(out, IRStmt_Dirty(call));
    }
    if (ends_in_xgetbv)
        addStmtToIRSB(out, IRStmt_Put(RAX_AT, ir_u64(cpu.shown_state)));
    return out;
}
