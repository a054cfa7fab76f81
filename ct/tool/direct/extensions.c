#include "tool/direct/extensions.h"

#include "tool/direct/block.h"
#include "pub_tool_machine.h"

/* Outside AVX-512 there are few enough to name each. With a VEX or an EVEX prefix, the name starts with a v.
 */
static const struct {
    uint8_t map, opcode;
    const char *name, *extension;
} known[] = {
    {2, 0xc8, "sha1nexte", "SHA"},
    {2, 0xc9, "sha1msg1", "SHA"},
    {2, 0xca, "sha1msg2", "SHA"},
    {2, 0xcb, "sha256rnds2", "SHA"},
    {2, 0xcc, "sha256msg1", "SHA"},
    {2, 0xcd, "sha256msg2", "SHA"},
    {3, 0xcc, "sha1rnds4", "SHA"},
    {2, 0xcf, "gf2p8mulb", "GFNI"},
    {3, 0xce, "gf2p8affineqb", "GFNI"},
    {3, 0xcf, "gf2p8affineinvqb", "GFNI"},
    {2, 0xdc, "aesenc", "VAES"},
    {2, 0xdd, "aesenclast", "VAES"},
    {2, 0xde, "aesdec", "VAES"},
    {2, 0xdf, "aesdeclast", "VAES"},
    {3, 0x44, "pclmulqdq", "VPCLMULQDQ"},
    {1, 0x78, "extrq or insertq", "SSE4a"},
    {1, 0x79, "extrq or insertq", "SSE4a"},
};

static char *describe(const Instruction *instruction)
{
    if (instruction->is_wide)
        return core_format("an AVX-512 instruction");
    bool has_prefix = instruction->encoding != ENCODING_LEGACY;
    for (size_t i = 0; i < sizeof known / sizeof *known; i++)
        if (known[i].map == instruction->map && known[i].opcode == instruction->opcode &&
            !(has_prefix && VG_STREQ(known[i].extension, "SHA")))
            return core_format("the %s instruction %s%s", known[i].extension, has_prefix ? "v" : "",
                               known[i].name);
    return core_format("an instruction");
}

static void explain(Address address, const char *obstacle)
{
    Instruction instruction = block_decode(address);
    char bytes[3 * LONGEST_INSTRUCTION + 1] = " ";
    for (size_t i = 0; i < instruction.length; i++)
        VG_(sprintf)(bytes + 3 * i, " %02x", ((const uint8_t *)address)[i]);
    char *description = describe(&instruction);
    core_warn("%s has %s (%s), which only the direct engine can run; run it without %s",
              code_map_find(address, NULL).function->name, description, bytes + 1, obstacle);
    host_release(description);
}

void extensions_add_explanation(IRSB *block, Addr address, const char *obstacle)
{
    IRExpr **arguments = mkIRExprVec_2(ir_word(address), ir_word((UWord)obstacle));
    addStmtToIRSB(block, IRStmt_Dirty(unsafeIRDirty_0_N(0, IR_HELPER(explain), arguments)));
}
