/* Two witnesses say where an argument is: the calling convention, and DWARF's location for the parameter.
 * Neither is always right. Compilers leave the convention where they see all the callers, and DWARF hides
 * some things that it depends on, such as a bit-field without a name. A location may be missing, or hold only
 * later.
 *
 * So the convention is believed for a function that nothing shows to have left it, and DWARF for any other.
 * Where DWARF's locations are in the frame, only the tool can compare the two, since it has the code. */
#include "profile/signature/signatures.h"

#include <dwarf.h>
#include <gelf.h>

#include "common/symbol.h"
#include "profile/dwarf/demangle.h"
#include "profile/dwarf/die_names.h"
#include "profile/signature/convention.h"
#include "profile/signature/prologue.h"
#include "profile/signature/types.h"
#include "profile/signature/values.h"

/* What the symbol table says of a function. */
enum { IS_EXPORTED = 1, IS_CLONE = 2 };

struct signatures {
    struct debug_file *file;
    const struct machine *machine;
    GHashTable *symbols;   /* entry -> those bits */
    GHashTable *functions; /* entry -> Dwarf_Die, for the units that have been walked */
    GHashTable *walked, *namespaces;
};

struct parameter {
    Dwarf_Die declared;
    bool has_location;
    bool has_one_location; /* for the whole function, rather than a list of them */
    struct place by_dwarf, by_convention;
};

/* Compilers give a copy whose parameters they have changed a suffix, as in `parse.isra.0`. */
static bool is_clone(const char *symbol)
{
    static const char *const suffixes[] = {".isra",        ".constprop", ".part",   ".cold",
                                           ".specialized", ".argprom",   ".argelim"};
    for (size_t i = 0; symbol && i < G_N_ELEMENTS(suffixes); i++)
        if (strstr(symbol, suffixes[i]))
            return true;
    return false;
}

static void read_symbols(struct signatures *signatures, Elf *elf)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        GElf_Sym symbol;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_SYMTAB)
            continue;
        Elf_Data *data = elf_getdata(section, NULL);
        for (int index = 0; gelf_getsym(data, index, &symbol); index++) {
            if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC)
                continue;
            void *key = GSIZE_TO_POINTER(symbol.st_value);
            unsigned bits = GPOINTER_TO_UINT(g_hash_table_lookup(signatures->symbols, key)) |
                            (GELF_ST_BIND(symbol.st_info) != STB_LOCAL ? IS_EXPORTED : 0) |
                            (is_clone(elf_strptr(elf, header.sh_link, symbol.st_name)) ? IS_CLONE : 0);
            g_hash_table_insert(signatures->symbols, key, GUINT_TO_POINTER(bits));
        }
    }
}

struct signatures *signatures_new(struct debug_file *file)
{
    GElf_Ehdr header;
    Elf *elf = file->main.elf;
    struct signatures *signatures = g_new(struct signatures, 1);
    *signatures = (struct signatures){file,
                                      gelf_getehdr(elf, &header) ? machine_find(header.e_machine) : NULL,
                                      g_hash_table_new(NULL, NULL),
                                      g_hash_table_new(NULL, NULL),
                                      g_hash_table_new(NULL, NULL),
                                      g_hash_table_new(NULL, NULL)};
    read_symbols(signatures, elf);
    return signatures;
}

/* A function that has several ranges of code starts with the first. */
static void index_functions(struct signatures *signatures, Dwarf_Die *parent, unsigned depth)
{
    FOR_EACH_CHILD(die, parent)
    {
        Dwarf_Addr base, start, end;
        if (dwarf_tag(&die) == DW_TAG_subprogram && dwarf_ranges(&die, 0, &base, &start, &end) > 0 &&
            !g_hash_table_contains(signatures->functions, GSIZE_TO_POINTER(start)))
            g_hash_table_insert(signatures->functions, GSIZE_TO_POINTER(start), g_memdup2(&die, sizeof die));
        if (depth < TYPES_DEEPEST && dwarf_tag(&die) != DW_TAG_inlined_subroutine)
            index_functions(signatures, &die, depth + 1);
    }
}

static Dwarf_Die *find_function(struct signatures *signatures, uint64_t entry)
{
    Dwarf_Die *unit = units_find(signatures->file->units, entry), entries;
    if (unit && g_hash_table_add(signatures->walked, unit) &&
        debug_file_entries(signatures->file, unit, &entries))
        index_functions(signatures, &entries, 0);
    return g_hash_table_lookup(signatures->functions, GSIZE_TO_POINTER(entry));
}

/* The entry that declares what `die` is a compiled instance of; else `die` itself. */
static Dwarf_Die origin_of(Dwarf_Die die)
{
    Dwarf_Attribute attribute;
    for (unsigned depth = 0; depth < TYPES_DEEPEST; depth++)
        if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die))
            break;
    return die;
}

static void list_parameters(Dwarf_Die *parent, GArray *list, bool is_pack)
{
    FOR_EACH_CHILD(child, parent)
    {
        if (dwarf_tag(&child) == DW_TAG_formal_parameter)
            g_array_append_val(list, child);
        else if (dwarf_tag(&child) == DW_TAG_GNU_formal_parameter_pack && !is_pack)
            list_parameters(&child, list, true);
    }
}

/* In the order of the source. A clone may list its parameters in another, and leave some out. */
static GArray *read_parameters(const struct machine *machine, Dwarf_Die *function, uint64_t entry,
                               uint64_t prologue)
{
    Dwarf_Die origin = origin_of(*function);
    g_autoptr(GArray) declared = g_array_new(false, false, sizeof(Dwarf_Die));
    g_autoptr(GArray) compiled = g_array_new(false, false, sizeof(Dwarf_Die));
    list_parameters(&origin, declared, false);
    list_parameters(function, compiled, false);
    GArray *parameters = g_array_new(false, false, sizeof(struct parameter));
    for (guint i = 0; i < declared->len && parameters->len < SIGNATURE_MAX_ARGUMENTS; i++) {
        struct parameter parameter = {.declared = g_array_index(declared, Dwarf_Die, i)};
        Dwarf_Die *instance = NULL;
        for (guint j = 0; j < compiled->len && !instance; j++)
            if (origin_of(g_array_index(compiled, Dwarf_Die, j)).addr == origin_of(parameter.declared).addr)
                instance = &g_array_index(compiled, Dwarf_Die, j);
        /* gcc declares hidden parameters for a constructor that only some of its variants take. */
        if (!instance && i > 0 && dwarf_hasattr(&parameter.declared, DW_AT_artificial))
            continue;
        if (instance) {
            parameter.has_location = dwarf_hasattr(instance, DW_AT_location);
            parameter.by_dwarf = place_at_entry(machine, function, instance, entry, entry + prologue);
            Dwarf_Attribute location;
            Dwarf_Block block;
            parameter.has_one_location =
                dwarf_formblock(dwarf_attr(instance, DW_AT_location, &location), &block) == 0;
        }
        g_array_append_val(parameters, parameter);
    }
    return parameters;
}

/* Older versions of dwarf.h lack these. */
enum { LANGUAGE_CXX_17 = 0x2a, LANGUAGE_CXX_20 = 0x2b, LANGUAGE_C_17 = 0x2c };

static bool is_c(int language)
{
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == LANGUAGE_C_17;
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == LANGUAGE_CXX_17 || language == LANGUAGE_CXX_20;
}

/* How a function was compiled, as far as that bears on its calling convention. */
struct build {
    bool is_rust, is_c_family, is_gcc, lacks_prototype;
    bool is_standard; /* it is no clone, and claims no convention of its own */
    /* LLVM has optimised it. Callers may then leave out an argument that it does not use. */
    bool may_lack_arguments;
    /* What is more, LLVM saw all its callers. It may then drop parameters and the result under the same name,
     * even a parameter that still has a location. */
    bool may_be_rewritten;
    /* gcc was told not to track variables. A register that it gives is then only where one ends up. */
    bool is_untracked;
    bool lists_all; /* its DWARF has all its parameters */
};

/* Without optimisation, clang's DWARF leaves out an unused parameter of a class that is passed by a hidden
 * pointer. The function's mangled name still has it. */
static bool lists_all_parameters(Dwarf_Die *function, GArray *parameters)
{
    const char *symbol = die_names_symbol(function);
    g_autofree char *name = symbol ? demangle_plain(symbol) : NULL;
    if (!name)
        return true;
    unsigned listed = 0;
    for (guint i = 0; i < parameters->len; i++)
        listed += !dwarf_hasattr_integrate(&g_array_index(parameters, struct parameter, i).declared,
                                           DW_AT_artificial);
    g_autofree uint8_t *parts = g_malloc(strlen(name) + 1);
    symbol_parse(name, parts);
    return parameters->len == SIGNATURE_MAX_ARGUMENTS || listed >= symbol_parameter_count(name, parts);
}

static struct build build_of(const struct signatures *signatures, Dwarf_Die *function, uint64_t entry,
                             GArray *parameters)
{
    Dwarf_Die origin = origin_of(*function), unit;
    Dwarf_Attribute attribute;
    dwarf_diecu(&origin, &unit, NULL, NULL);
    const char *producer = dwarf_formstring(dwarf_attr(&unit, DW_AT_producer, &attribute));
    unsigned symbol = GPOINTER_TO_UINT(g_hash_table_lookup(signatures->symbols, GSIZE_TO_POINTER(entry)));
    int language = dwarf_srclang(&unit);
    struct build build = {.is_rust = language == DW_LANG_Rust,
                          .is_c_family = is_c(language) || is_cxx(language)};
    build.lacks_prototype = is_c(language) && !dwarf_hasattr_integrate(function, DW_AT_prototyped);
    build.is_standard =
        !(symbol & IS_CLONE) && types_number(function, DW_AT_calling_convention) <= DW_CC_normal;
    build.is_gcc = producer && g_str_has_prefix(producer, "GNU ");
    build.is_untracked = build.is_gcc && g_regex_match_simple(" -fno-var-tracking( |$)", producer, 0, 0);
    build.may_lack_arguments = !build.is_gcc && (dwarf_hasattr(function, DW_AT_call_all_calls) ||
                                                 dwarf_hasattr(function, DW_AT_GNU_all_call_sites));
    build.may_be_rewritten = build.may_lack_arguments && !(symbol & IS_EXPORTED);
    build.lists_all = build.is_gcc || lists_all_parameters(function, parameters);
    return build;
}

/* Whether DWARF has the parameter in another register, or elsewhere on the stack, than the convention. */
static bool witnesses_disagree(const struct parameter *parameter)
{
    struct value_source said = place_read(&parameter->by_dwarf, 0, 1),
                        expected = place_read(&parameter->by_convention, 0, 1);
    return said.base == SOURCE_REGISTER && expected.base == SOURCE_REGISTER &&
           (said.number != expected.number ||
            (said.loads && expected.loads && said.offsets[0] != expected.offsets[0]));
}

/* Where gcc has not tracked a parameter, its one location is the register that it lives in, which need not be
 * the one that it arrives in. It never tracks a number that takes two registers. */
static bool is_home(const struct build *build, const struct parameter *parameter)
{
    return build->is_gcc && parameter->has_one_location;
}

/* That is so wherever gcc has not optimised. */
static bool are_all_at_home(const struct build *build, GArray *parameters)
{
    bool all = build->is_gcc;
    for (guint i = 0; i < parameters->len; i++)
        all &= is_home(build, &g_array_index(parameters, struct parameter, i));
    return all;
}

/* A function that is defined in C's old style, without a prototype, is passed a double for a float. */
static bool is_promoted(const struct build *build, struct parameter *parameter)
{
    Dwarf_Die type;
    return build->lacks_prototype && types_of(&parameter->declared, &type) &&
           types_number(&type, DW_AT_encoding) == DW_ATE_float &&
           types_number(&type, DW_AT_byte_size) == sizeof(float);
}

/* A large value of Rust's, or a class that cannot simply be copied, is passed by a hidden pointer. Where that
 * pointer comes on the stack, LLVM describes its slot as if the value itself were there. */
static bool is_pointers_slot(const struct machine *machine, const struct build *build,
                             struct parameter *parameter)
{
    const struct place *place = &parameter->by_dwarf;
    uint64_t base = place->pieces[0].number;
    Dwarf_Die type;
    if (build->is_gcc || !place->in_memory || place->pieces[0].loads ||
        (base != machine->stack_pointer && base != machine->frame_pointer) ||
        !types_of(&parameter->declared, &type))
        return false;
    return build->is_rust ? types_size(&type, machine->word) > 2 * (uint64_t)machine->word
                          : types_is_passed_by_reference(&type);
}

/* Fills in each parameter's place by the convention, and says whether the function keeps to it. */
static bool apply_convention(struct convention *convention, const struct build *build, GArray *parameters)
{
    bool keeps_to_it =
        build->is_c_family && build->is_standard && build->lists_all && !build->may_be_rewritten;
    for (guint i = 0; i < parameters->len && keeps_to_it; i++) {
        struct parameter *parameter = &g_array_index(parameters, struct parameter, i);
        Dwarf_Die type;
        if (!types_of(&parameter->declared, &type) || is_promoted(build, parameter))
            return false;
        parameter->by_convention = convention_next(convention, &type);
        /* On x86, gcc does pass a local function's arguments in registers. Elsewhere, either may be right. */
        if (is_home(build, parameter) && witnesses_disagree(parameter) &&
            convention->machine->elf_machine != EM_386)
            parameter->by_dwarf = parameter->by_convention = (struct place){0};
        keeps_to_it = !witnesses_disagree(parameter);
    }
    return keeps_to_it;
}

/* The parameters of a pack share one name or have none, and a value's name must be its own. */
static uint32_t name_parameter(struct values *values, GArray *parameters, guint index)
{
    const char *name = types_name(&g_array_index(parameters, struct parameter, index).declared);
    bool is_unique = *name;
    for (guint i = 0; i < parameters->len; i++)
        is_unique &= i == index ||
                     strcmp(name, types_name(&g_array_index(parameters, struct parameter, i).declared)) != 0;
    g_autofree char *numbered = g_strdup_printf("%s#%u", name, index + 1);
    return values_add_name(values, is_unique ? name : numbered);
}

static bool needs_argument_register(const struct machine *machine, const struct place *place)
{
    return place->pieces[0].base == SOURCE_REGISTER &&
           machine_carries_arguments(machine, place->pieces[0].number);
}

static struct signature_value describe_parameter(struct values *values, struct parameter *parameter,
                                                 bool by_convention)
{
    struct signature_value by_dwarf = values_describe(values, &parameter->declared, &parameter->by_dwarf);
    struct signature_value value =
        by_convention ? values_describe(values, &parameter->declared, &parameter->by_convention) : by_dwarf;
    if (by_dwarf.kind == value.kind) {
        value.first_by_dwarf = by_dwarf.first;
        value.second_by_dwarf = by_dwarf.second;
    }
    return value;
}

static void append_values(GByteArray *bytes, struct values *values, const struct build *build,
                          Dwarf_Die *function, GArray *parameters)
{
    Dwarf_Die type;
    struct convention convention;
    bool has_result = types_of(function, &type);
    struct place result = convention_start(&convention, values->machine, has_result ? &type : NULL);
    for (guint i = 0; i < parameters->len; i++) {
        struct parameter *parameter = &g_array_index(parameters, struct parameter, i);
        bool is_split = !parameter->by_dwarf.in_memory && parameter->by_dwarf.offset;
        if ((is_home(build, parameter) && is_split) || is_pointers_slot(values->machine, build, parameter) ||
            is_promoted(build, parameter))
            parameter->by_dwarf = (struct place){0};
    }
    bool keeps_to_convention = apply_convention(&convention, build, parameters);
    for (guint i = 0; i < parameters->len; i++) {
        struct parameter *parameter = &g_array_index(parameters, struct parameter, i);
        if (build->is_untracked && needs_argument_register(values->machine, &parameter->by_dwarf))
            parameter->by_dwarf = (struct place){0};
        bool by_convention = keeps_to_convention && parameter->by_convention.pieces[0].base &&
                             (parameter->has_location || !build->may_lack_arguments);
        struct signature_value value = describe_parameter(values, parameter, by_convention);
        value.name = name_parameter(values, parameters, i);
        g_byte_array_append(bytes, (const guint8 *)&value, sizeof value);
    }

    /* DWARF gives no place for a result. Rust returns a single number or pointer as C does. */
    bool is_scalar = has_result && !types_is_record(&type) && types_size(&type, values->machine->word) <= 8;
    if (!build->is_standard || !(build->is_c_family || (build->is_rust && is_scalar)) ||
        (build->may_be_rewritten && result.in_memory))
        result = (struct place){0};
    struct signature_value value = values_describe(values, function, &result);
    value.needs_reader = build->is_rust || build->may_be_rewritten;
    g_byte_array_append(bytes, (const guint8 *)&value, sizeof value);
}

/* With -g1 or -gline-tables-only, every function looks as if it took and gave nothing. An assembler's do too.
 */
static bool unit_has_types(Dwarf_Die *function)
{
    Dwarf_Die origin = origin_of(*function), unit;
    dwarf_diecu(&origin, &unit, NULL, NULL);
    FOR_EACH_CHILD(child, &unit)
    if (dwarf_tag(&child) == DW_TAG_base_type || dwarf_tag(&child) == DW_TAG_imported_unit)
        return true;
    return false;
}

GByteArray *signatures_find(struct signatures *signatures, uint64_t entry)
{
    Dwarf_Die *function = signatures->machine ? find_function(signatures, entry) : NULL;
    if (!function)
        return NULL;
    uint64_t prologue = prologue_marked_length(function, entry);
    g_autoptr(GArray) parameters = read_parameters(signatures->machine, function, entry, prologue);
    if (parameters->len == 0 && !unit_has_types(function))
        return NULL;

    struct build build = build_of(signatures, function, entry, parameters);
    if (are_all_at_home(&build, parameters))
        prologue = prologue_first_row_length(function, entry);
    g_autoptr(GArray) enumerators = g_array_new(false, false, sizeof(struct signature_enumerator));
    g_autoptr(GString) names = g_string_new("");
    struct values values = {signatures->machine, build.is_rust, enumerators, names, signatures->namespaces};
    values_add_name(&values, "");
    GByteArray *bytes = g_byte_array_set_size(g_byte_array_new(), sizeof(struct signature));
    append_values(bytes, &values, &build, function, parameters);
    *(struct signature *)bytes->data = (struct signature){parameters->len, enumerators->len, prologue};
    g_byte_array_append(bytes, (const guint8 *)enumerators->data,
                        enumerators->len * sizeof(struct signature_enumerator));
    return g_byte_array_append(bytes, (const guint8 *)names->str, names->len);
}
