#include "tool/code/objects.h"

#include "pub_tool_aspacemgr.h"
#include "pub_tool_libcfile.h"

static struct {
    ARRAY(Object *) objects;
    ARRAY(Mapping) mappings;
    size_t last_mapping;
    ARRAY(SourceFile *) files;
    Table file_numbers; /* by text */
    /* The core's own texts for the file last looked up; they stay put until an object is unmapped. */
    const char *last_name, *last_folder;
    uint32_t last_file;
} known;

static Object generated_object = {.id = 1, .path = "<generated>", .generated = true, .elf.build_id = ""};
static const Mapping generated_mapping = {.object = &generated_object};

static bool same_object(const Object *a, const Object *b)
{
    return VG_STREQ(a->path, b->path) && VG_STREQ(a->elf.build_id, b->elf.build_id) && a->size == b->size &&
           (*a->elf.build_id || (a->modified == b->modified && a->inode == b->inode));
}

static Object *intern_object(Object *wanted, int fd)
{
    for (size_t i = 0; i < known.objects.count; i++) {
        if (same_object(known.objects.items[i], wanted)) {
            elf_release(&wanted->elf);
            return known.objects.items[i];
        }
    }
    Object *object = memory_keep(sizeof *object);
    *object = *wanted;
    object->id = generated_object.id + 1 + known.objects.count;
    object->path = memory_keep_text(wanted->path, VG_(strlen)(wanted->path));
    if (fd >= 0)
        elf_read_symbols(&object->elf, fd);
    array_push(&known.objects, object);
    return object;
}

/* NULL if the segment is not from an ELF file. A file that is gone or replaced still has the symbols that the
 * core read when it was mapped. */
static Object *read_object(const NSegment *segment, const char *path, bool has_debug_info)
{
    Object wanted = {.path = path, .inode = segment->ino, .elf.build_id = ""}, *object = NULL;
    struct vg_stat status;
    int fd = VG_(fd_open)(path, VKI_O_RDONLY | VKI_O_NONBLOCK, 0);
    if (fd >= 0 && VG_(fstat)(fd, &status) == 0 && status.ino == segment->ino && elf_read(&wanted.elf, fd)) {
        wanted.size = status.size;
        wanted.modified = status.mtime;
        object = intern_object(&wanted, fd);
    } else if (has_debug_info) {
        object = intern_object(&wanted, -1);
    }
    if (fd >= 0)
        VG_(close)(fd);
    return object;
}

/* The core finds debug information only by an address in .text, which may be in a neighbouring segment. */
static const DebugInfo *find_debug_info(const NSegment *segment, const char *path)
{
    const DebugInfo *best = NULL;
    Address best_distance = UINTPTR_MAX;
    for (const DebugInfo *info = VG_(next_DebugInfo)(NULL); info; info = VG_(next_DebugInfo)(info)) {
        Address text = VG_(DebugInfo_get_text_avma)(info);
        Address distance = text > segment->start ? text - segment->start : segment->start - text;
        if (distance < best_distance && VG_STREQ(VG_(DebugInfo_get_filename)(info), path) &&
            VG_(find_DebugInfo)(VG_(current_DiEpoch)(), text) == info) {
            best = info;
            best_distance = distance;
        }
    }
    return best;
}

static Address find_bias(const Mapping *mapping, const NSegment *segment)
{
    const ElfFile *elf = &mapping->object->elf;
    uint64_t first = segment->offset, last = first + (segment->end - segment->start);
    for (const LoadSegment *load = elf->segments.items; load < elf->segments.items + elf->segments.count;
         load++)
        if (load->file_offset <= last && first < load->file_offset + load->size)
            return segment->start - first + load->file_offset - load->offset;
    return mapping->debug_info ? (Address)VG_(DebugInfo_get_text_bias)(mapping->debug_info)
                               : segment->start - first;
}

const Mapping *objects_mapping(Address address)
{
    for (size_t tried = 0, i = known.last_mapping; tried < known.mappings.count; tried++, i++) {
        if (i >= known.mappings.count)
            i = 0;
        if (known.mappings.items[i].start <= address && address < known.mappings.items[i].end) {
            known.last_mapping = i;
            return &known.mappings.items[i];
        }
    }
    const NSegment *segment = VG_(am_find_nsegment)(address);
    const char *path = segment && segment->kind == SkFileC ? VG_(am_get_filename)(segment) : NULL;
    if (!path)
        return &generated_mapping;

    Mapping mapping = {segment->start, segment->end + 1, .debug_info = find_debug_info(segment, path)};
    mapping.object = read_object(segment, path, mapping.debug_info);
    if (mapping.object)
        mapping.bias = find_bias(&mapping, VG_(am_find_nsegment)(address));
    else
        mapping.object = &generated_object;
    if (mapping.debug_info && (Address)VG_(DebugInfo_get_text_bias)(mapping.debug_info) != mapping.bias)
        mapping.debug_info = NULL; /* it belongs to another mapping of the file */
    array_push(&known.mappings, mapping);
    return &known.mappings.items[known.mappings.count - 1];
}

void objects_forget(Address start, Address end)
{
    for (size_t i = 0; i < known.mappings.count;) {
        /* The core drops an object's debug information as soon as any of its .text goes, and other mappings
         * may point to that. So all of this object's go. */
        Mapping gone = known.mappings.items[i];
        if (end <= gone.start || gone.end <= start) {
            i++;
            continue;
        }
        size_t kept = 0;
        for (size_t j = 0; j < known.mappings.count; j++)
            if (known.mappings.items[j].object != gone.object || known.mappings.items[j].bias != gone.bias)
                known.mappings.items[kept++] = known.mappings.items[j];
        known.mappings.count = kept;
        known.last_name = NULL;
        i = 0;
    }
}

Object *objects_generated(void)
{
    return &generated_object;
}

bool objects_bias(const Object *object, Address near, Address *bias)
{
    bool found = object->generated;
    *bias = 0;
    for (size_t i = 0; i < known.mappings.count; i++) {
        const Mapping *mapping = &known.mappings.items[i];
        if (mapping->object == object && (!found || (mapping->start <= near && near < mapping->end))) {
            *bias = mapping->bias;
            found = true;
        }
    }
    return found;
}

uint32_t objects_intern_file(const char *folder, const char *name)
{
    char *path = *folder && *name != '/' ? core_format("%s/%s", folder, name) : core_format("%s", name);
    uint64_t hash = table_hash_text(path), collisions = 0;
    uintptr_t file;
    while ((file = (uintptr_t)table_get(&known.file_numbers, hash, collisions)) &&
           !VG_STREQ(objects_source_file(file)->path, path))
        collisions++;
    if (!file) {
        SourceFile *record = memory_keep(sizeof *record);
        record->path = memory_keep_text(path, VG_(strlen)(path));
        array_push(&known.files, record);
        file = known.files.count;
        table_put(&known.file_numbers, hash, collisions, (void *)file);
    }
    host_release(path);
    return file;
}

SourceLine objects_source_line(Address address)
{
    const HChar *name, *folder;
    UInt line;
    if (!VG_(get_filename_linenum)(VG_(current_DiEpoch)(), address, &name, &folder, &line))
        return (SourceLine){0};
    if (name != known.last_name || folder != known.last_folder) {
        known.last_file = objects_intern_file(folder, name);
        known.last_name = name;
        known.last_folder = folder;
    }
    return (SourceLine){known.last_file, line};
}

SourceFile *objects_source_file(uint32_t file)
{
    return known.files.items[file - 1];
}
