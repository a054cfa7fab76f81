/* Says where a traced function's arguments and result are. */
#include "symbolizer/answers.h"

#include "profile/signature/signatures.h"

/* The binary's own debug file is read without the large sections of locations, so this opens another. */
struct binary_signatures {
    struct debug_search search;
    struct debug_file debug;
    struct signatures *signatures; /* NULL without DWARF */
};

static struct binary_signatures *open_signatures(struct binary *binary)
{
    const struct elf_file *best = &binary_found_debug_file(binary)->main;
    struct binary_signatures *opened = g_new0(struct binary_signatures, 1);
    opened->search = *binary->debug.search;
    opened->search.with_locations = true;
    opened->debug = (struct debug_file){&opened->search, .object_path = binary->object.path};
    if (best->elf) {
        elf_file_reopen(&opened->debug.main, best->path, best->descriptor);
        debug_file_read(&opened->debug);
    }
    opened->signatures = opened->debug.dwarf ? signatures_new(&opened->debug) : NULL;
    return opened;
}

void answer_signature(struct binary *binary, struct fields *request, GString *answer)
{
    if (!binary->signatures)
        binary->signatures = open_signatures(binary);
    struct signatures *signatures = binary->signatures->signatures;
    g_autoptr(GByteArray) bytes = signatures ? signatures_find(signatures, fields_number(request)) : NULL;
    if (bytes)
        answer_bytes(answer, bytes->data, bytes->len);
}
