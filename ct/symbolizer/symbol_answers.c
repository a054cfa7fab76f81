/* Answers the requests for symbols and for names. */
#define _GNU_SOURCE /* for memmem */
#include "symbolizer/answers.h"

#include <lzma.h>

#include "profile/dwarf/demangle.h"
#include "profile/dwarf/die_names.h"

/* Fedora's largest are some tens of megabytes. */
enum { LARGEST_MINI_DEBUG_INFO = 1 << 30 };

static bool add_symbol_table(Elf *elf, GString *answer)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *symbols = elf_rawdata(section, NULL),
                 *names = elf_rawdata(elf_getscn(elf, header.sh_link), NULL);
        if (!symbols || !names || !symbols->d_buf || !names->d_buf)
            return false;
        answer_bytes(answer, symbols->d_buf, symbols->d_size);
        answer_bytes(answer, names->d_buf, names->d_size);
        return true;
    }
    return false;
}

static bool expand_xz(const Elf_Data *data, GString *out)
{
    lzma_stream stream = {.next_in = data->d_buf, .avail_in = data->d_size};
    lzma_ret status = lzma_stream_decoder(&stream, LARGEST_MINI_DEBUG_INFO, 0);
    while (status == LZMA_OK && out->len < LARGEST_MINI_DEBUG_INFO) {
        g_string_set_size(out, 2 * out->len + data->d_size);
        stream.next_out = (uint8_t *)out->str + stream.total_out;
        stream.avail_out = out->len - stream.total_out;
        status = lzma_code(&stream, LZMA_FINISH);
        g_string_truncate(out, stream.total_out);
    }
    lzma_end(&stream);
    return status == LZMA_STREAM_END;
}

/* MiniDebugInfo is a section that holds a compressed ELF file, with the symbols that .dynsym lacks. */
static void add_mini_debug_info(struct binary *binary, GString *answer)
{
    struct elf_section section;
    if (!elf_file_find_section(&binary->own, ".gnu_debugdata", &section))
        return;
    const Elf_Data *data = elf_rawdata(section.handle, NULL);
    g_autoptr(GString) bytes = g_string_new(NULL);
    Elf *elf = data && expand_xz(data, bytes) ? elf_memory(bytes->str, bytes->len) : NULL;
    if (!elf || !add_symbol_table(elf, answer))
        debug_search_warn(binary->debug.search, "cannot read the symbols in the .gnu_debugdata of %s",
                          binary->object.path);
    elf_end(elf);
}

void answer_symbols(struct binary *binary, struct fields *request, GString *answer)
{
    (void)request;
    if (!add_symbol_table(binary_found_debug_file(binary)->main.elf, answer))
        add_mini_debug_info(binary, answer);
}

static bool names_ada_runtime(const struct elf_file *file)
{
    static const char prefix[] = "__gnat_";
    for (struct elf_section section = {0}; elf_file_next_section(file, &section);) {
        const Elf_Data *names =
            section.header.sh_type == SHT_STRTAB ? elf_rawdata(section.handle, NULL) : NULL;
        if (names && names->d_buf && memmem(names->d_buf, names->d_size, prefix, strlen(prefix)))
            return true;
    }
    return false;
}

/* An object with Ada in it refers to GNAT's runtime. Without DWARF, all of such an object is taken for Ada.
 */
static bool is_ada(struct binary *binary, uint64_t offset)
{
    if (binary->ada == ADA_UNKNOWN)
        binary->ada = names_ada_runtime(&binary->own) ? ADA_PRESENT : ADA_ABSENT;
    if (binary->ada == ADA_ABSENT)
        return false;
    struct debug_file *file = binary_debug_file(binary);
    Dwarf_Die *unit = file ? units_find(file->units, offset) : NULL;
    return !unit || die_names_is_ada(unit);
}

void answer_names(struct binary *binary, struct fields *request, GString *answer)
{
    while (fields_remain(request)) {
        uint64_t offset = fields_number(request);
        const char *symbol = fields_text(request), *plain = fields_text(request);
        /* Valgrind's demangler may be older or newer than this one, so the one that succeeds counts. */
        g_autofree char *own = strcmp(symbol, plain) == 0 ? demangle_plain(symbol) : NULL;
        g_autofree char *readable = demangle_readable(symbol, own ? own : plain,
                                                      demangle_may_be_ada(symbol) && is_ada(binary, offset));
        answer_text(answer, readable ? readable : own);
    }
}
