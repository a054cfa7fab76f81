#include "tool/code/elf.h"

#include "tool/valgrind/core.h"
#include "pub_tool_libcfile.h"

#include <elf.h>

#if VG_WORDSIZE == 8
#define ELF(type) Elf64_##type
#define OWN_CLASS ELFCLASS64
#else
#define ELF(type) Elf32_##type
#define OWN_CLASS ELFCLASS32
#endif

enum { LARGEST_TABLE = 1 << 30 };

/* Part of the file with a zero after it, or NULL if the file does not have it. */
static void *read_part(int fd, uint64_t offset, uint64_t size)
{
    struct vg_stat status;
    if (size > LARGEST_TABLE || VG_(fstat)(fd, &status) != 0 || size > (uint64_t)status.size)
        return NULL;
    char *part = host_resize(NULL, size + 1);
    SysRes result = VG_(pread)(fd, part, size, offset);
    if (sr_isError(result) || sr_Res(result) != size) {
        host_release(part);
        return NULL;
    }
    part[size] = '\0';
    return part;
}

static bool read_header(int fd, ELF(Ehdr) * header)
{
    SysRes result = VG_(pread)(fd, header, sizeof *header, 0);
    return !sr_isError(result) && sr_Res(result) == sizeof *header &&
           VG_(memcmp)(header->e_ident, ELFMAG, SELFMAG) == 0 && header->e_ident[EI_CLASS] == OWN_CLASS;
}

static void read_build_id(ElfFile *elf, int fd, const ELF(Phdr) * segment)
{
    char *notes = read_part(fd, segment->p_offset, segment->p_filesz);
    for (uint64_t at = 0; notes && at + sizeof(ELF(Nhdr)) <= segment->p_filesz;) {
        const ELF(Nhdr) *note = (const void *)(notes + at);
        uint64_t value = at + sizeof *note + ((note->n_namesz + 3ULL) & ~3ULL);
        at = value + ((note->n_descsz + 3ULL) & ~3ULL);
        if (at <= segment->p_filesz && note->n_type == NT_GNU_BUILD_ID &&
            VG_STREQ((const char *)(note + 1), "GNU")) {
            char *text = memory_keep(2 * note->n_descsz + 1);
            for (size_t i = 0; i < note->n_descsz; i++)
                VG_(sprintf)(text + 2 * i, "%02x", (UInt)(UChar)notes[value + i]);
            elf->build_id = text;
        }
    }
    host_release(notes);
}

static void read_sections(ElfFile *elf, int fd, const ELF(Ehdr) * header)
{
    ELF(Shdr) *sections = read_part(fd, header->e_shoff, header->e_shnum * sizeof *sections);
    if (sections && header->e_shstrndx < header->e_shnum) {
        const ELF(Shdr) *name_section = &sections[header->e_shstrndx];
        char *names = read_part(fd, name_section->sh_offset, name_section->sh_size);
        for (ELF(Shdr) *section = sections; names && section < sections + header->e_shnum; section++) {
            const char *name = section->sh_name < name_section->sh_size ? names + section->sh_name : "";
            if (VG_STREQ(name, ".plt") || VG_STREQ(name, ".iplt") || VG_STREQN(5, name, ".plt."))
                array_push(&elf->stubs, (OffsetRange){section->sh_addr, section->sh_addr + section->sh_size});
            else if (VG_STREQ(name, ".eh_frame") && !elf->unwind_index.end)
                elf->unwind_entries = (OffsetRange){section->sh_addr, section->sh_addr + section->sh_size};
        }
        host_release(names);
    }
    host_release(sections);
}

bool elf_read(ElfFile *elf, int fd)
{
    ELF(Ehdr) header;
    *elf = (ElfFile){.build_id = ""};
    if (!read_header(fd, &header))
        return false;
    ELF(Phdr) *segments = read_part(fd, header.e_phoff, header.e_phnum * sizeof *segments);
    for (ELF(Phdr) *segment = segments; segments && segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
            array_push(&elf->segments, (LoadSegment){segment->p_offset, segment->p_filesz, segment->p_vaddr});
        else if (segment->p_type == PT_GNU_EH_FRAME)
            elf->unwind_index = (OffsetRange){segment->p_vaddr, segment->p_vaddr + segment->p_memsz};
        else if (segment->p_type == PT_NOTE)
            read_build_id(elf, fd, segment);
    }
    host_release(segments);
    read_sections(elf, fd, &header);
    return true;
}

void elf_release(ElfFile *elf)
{
    array_release(&elf->segments);
    array_release(&elf->stubs);
    array_release(&elf->unwind_rows);
    array_release(&elf->sizeless);
}

static void add_sizeless(ElfFile *elf, int fd, const ELF(Shdr) * sections, size_t count,
                         const ELF(Shdr) * table)
{
    const ELF(Shdr) *strings = &sections[table->sh_link];
    ELF(Sym) *symbols = read_part(fd, table->sh_offset, table->sh_size);
    char *names = read_part(fd, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; symbols && names && i < table->sh_size / sizeof *symbols; i++) {
        const ELF(Sym) *symbol = &symbols[i];
        int type = ELF32_ST_TYPE(symbol->st_info);
        if (symbol->st_size || (type != STT_FUNC && type != STT_NOTYPE) || symbol->st_shndx >= count ||
            !(sections[symbol->st_shndx].sh_flags & SHF_EXECINSTR) || symbol->st_name >= strings->sh_size)
            continue;
        const char *name = names + symbol->st_name;
        if (*name && *name != '$' && *name != '.') /* those mark kinds of content, not functions */
            array_push(&elf->sizeless,
                       (SizelessSymbol){symbol->st_value, memory_keep_text(name, VG_(strlen)(name)),
                                        type == STT_FUNC || ELF32_ST_BIND(symbol->st_info) != STB_LOCAL});
    }
    host_release(symbols);
    host_release(names);
}

static bool read_symbol_table(ElfFile *elf, int fd, uint32_t type)
{
    ELF(Ehdr) header;
    if (!read_header(fd, &header))
        return false;
    bool found = false;
    ELF(Shdr) *sections = read_part(fd, header.e_shoff, header.e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header.e_shnum && !found; i++) {
        found = sections[i].sh_type == type && sections[i].sh_link < header.e_shnum;
        if (found)
            add_sizeless(elf, fd, sections, header.e_shnum, &sections[i]);
    }
    host_release(sections);
    return found;
}

static bool read_debug_file(ElfFile *elf)
{
    const char *id = elf->build_id;
    if (!*id)
        return false;
    char *path = core_format("/usr/lib/debug/.build-id/%c%c/%s.debug", id[0], id[1], id + 2);
    int fd = VG_(fd_open)(path, VKI_O_RDONLY, 0);
    host_release(path);
    if (fd < 0)
        return false;
    bool found = read_symbol_table(elf, fd, SHT_SYMTAB);
    VG_(close)(fd);
    return found;
}

static Int compare_symbols(const void *left, const void *right)
{
    const SizelessSymbol *a = left, *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return a->is_function != b->is_function ? b->is_function - a->is_function : VG_(strcmp)(a->name, b->name);
}

void elf_read_symbols(ElfFile *elf, int fd)
{
    if (!read_symbol_table(elf, fd, SHT_SYMTAB) && !read_debug_file(elf))
        read_symbol_table(elf, fd, SHT_DYNSYM);
    VG_(ssort)(elf->sizeless.items, elf->sizeless.count, sizeof(SizelessSymbol), compare_symbols);
}

const SizelessSymbol *elf_sizeless_symbol(const ElfFile *elf, uintptr_t offset)
{
    size_t low = 0, high = elf->sizeless.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (elf->sizeless.items[middle].offset < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low < elf->sizeless.count && elf->sizeless.items[low].offset == offset ? &elf->sizeless.items[low]
                                                                                  : NULL;
}
