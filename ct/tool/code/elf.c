#include "tool/code/elf.h"

#include "tool/valgrind/core.h"
#include "pub_tool_libcfile.h"

#include <elf.h>

enum { LARGEST_TABLE = 1 << 30, OWN_CLASS = VG_WORDSIZE == 8 ? ELFCLASS64 : ELFCLASS32 };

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

static unsigned protection_of(const ELF(Phdr) * segment)
{
    return (segment->p_flags & PF_R ? VKI_PROT_READ : 0) | (segment->p_flags & PF_W ? VKI_PROT_WRITE : 0) |
           (segment->p_flags & PF_X ? VKI_PROT_EXEC : 0);
}

bool elf_read(ElfFile *elf, int fd)
{
    ELF(Ehdr) header;
    *elf = (ElfFile){.build_id = ""};
    if (!read_header(fd, &header))
        return false;
    ELF(Phdr) *segments = read_part(fd, header.e_phoff, header.e_phnum * sizeof *segments);
    for (ELF(Phdr) *segment = segments; segments && segment < segments + header.e_phnum; segment++) {
        if (segment->p_type == PT_LOAD)
            array_push(&elf->segments, (LoadSegment){segment->p_offset, segment->p_filesz, segment->p_vaddr,
                                                     protection_of(segment)});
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
}

bool elf_read_table(ElfTable *table, int fd, uint32_t type)
{
    ELF(Ehdr) header;
    *table = (ElfTable){0};
    if (!read_header(fd, &header))
        return false;
    ELF(Shdr) *sections = read_part(fd, header.e_shoff, header.e_shnum * sizeof *sections);
    for (size_t i = 0; sections && i < header.e_shnum; i++) {
        if (sections[i].sh_type != type || sections[i].sh_link >= header.e_shnum)
            continue;
        const ELF(Shdr) *symbols = &sections[i], *names = &sections[symbols->sh_link];
        *table =
            (ElfTable){read_part(fd, symbols->sh_offset, symbols->sh_size),
                       read_part(fd, names->sh_offset, names->sh_size), symbols->sh_size, names->sh_size};
        break;
    }
    host_release(sections);
    if (table->symbols && table->names)
        return true;
    host_release((void *)table->symbols);
    host_release((void *)table->names);
    return false;
}
