/* GCC gives no linkage name to a C++ function that other units cannot call: a static one, a lambda, or a
 * template that was instantiated with one. Its name is then put together from the DIEs around its
 * declaration. DWARF has no link from a DIE to its parent, so that is found from the unit downwards, by a
 * binary search in each list of children. */
#include "profile/dwarf/die_names.h"

#include <dwarf.h>
#include <glib.h>
#include <stdbool.h>

#include "profile/dwarf/demangle.h"

/* Damaged DWARF can refer in a circle. */
enum { MAX_DEPTH = 32 };

struct die_names {
    GHashTable *children, *lambdas; /* by the address of a DIE: an array of DIEs, in the file's order */
    GString *name;
    char *readable;
};

struct die_names *die_names_new(void)
{
    struct die_names *names = g_new0(struct die_names, 1);
    names->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    names->lambdas = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    names->name = g_string_new(NULL);
    return names;
}

void die_names_free(struct die_names *names)
{
    g_hash_table_unref(names->children);
    g_hash_table_unref(names->lambdas);
    g_string_free(names->name, true);
    g_free(names->readable);
    g_free(names);
}

static GArray *children_of(struct die_names *names, Dwarf_Die *die)
{
    GArray *children = g_hash_table_lookup(names->children, die->addr);
    if (children)
        return children;
    children = g_array_new(false, false, sizeof(Dwarf_Die));
    Dwarf_Die child;
    for (int status = dwarf_child(die, &child); status == 0; status = dwarf_siblingof(&child, &child))
        g_array_append_val(children, child);
    g_hash_table_insert(names->children, die->addr, children);
    return children;
}

/* How many of the DIEs start no later than this one. */
static guint count_up_to(const GArray *dies, const Dwarf_Die *die)
{
    guint low = 0;
    for (guint high = dies->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (g_array_index(dies, Dwarf_Die, middle).addr <= die->addr)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The nearest DIE around this one that is no lexical block. */
static bool find_parent(struct die_names *names, Dwarf_Die *die, Dwarf_Die *parent)
{
    Dwarf_Die around;
    if (!dwarf_diecu(die, &around, NULL, NULL))
        return false;
    *parent = around;
    while (around.addr != die->addr) {
        if (dwarf_tag(&around) != DW_TAG_lexical_block)
            *parent = around;
        GArray *children = children_of(names, &around);
        guint count = count_up_to(children, die);
        if (!count)
            return false;
        around = g_array_index(children, Dwarf_Die, count - 1);
    }
    return true;
}

/* A definition may stand outside the scope that declares it. */
static Dwarf_Die declaration_of(Dwarf_Die die)
{
    Dwarf_Attribute link;
    for (int depth = 0; depth < MAX_DEPTH; depth++)
        if (!(dwarf_attr(&die, DW_AT_abstract_origin, &link) ||
              dwarf_attr(&die, DW_AT_specification, &link) || dwarf_attr(&die, DW_AT_signature, &link)) ||
            !dwarf_formref_die(&link, &die))
            break;
    return die;
}

static bool is_class(Dwarf_Die *die)
{
    int tag = dwarf_tag(die);
    return tag == DW_TAG_class_type || tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

static bool is_lambda(struct die_names *names, Dwarf_Die *die)
{
    if (!is_class(die) || dwarf_diename(die))
        return false;
    GArray *members = children_of(names, die);
    for (guint index = 0; index < members->len; index++) {
        const char *name = dwarf_diename(&g_array_index(members, Dwarf_Die, index));
        if (name && (g_str_has_prefix(name, "operator()") || g_str_has_suffix(name, "<lambda>")))
            return true;
    }
    return false;
}

static void list_lambdas(struct die_names *names, Dwarf_Die *scope, GArray *lambdas, int depth)
{
    GArray *children = children_of(names, scope);
    for (guint index = 0; index < children->len; index++) {
        Dwarf_Die *child = &g_array_index(children, Dwarf_Die, index);
        if (is_lambda(names, child))
            g_array_append_val(lambdas, *child);
        else if (dwarf_tag(child) == DW_TAG_lexical_block && depth < MAX_DEPTH)
            list_lambdas(names, child, lambdas, depth + 1);
    }
}

/* A lambda has neither a name nor a line, so only its rank in its scope tells it from the others. */
static guint lambda_number(struct die_names *names, Dwarf_Die *scope, const Dwarf_Die *lambda)
{
    GArray *lambdas = g_hash_table_lookup(names->lambdas, scope->addr);
    if (!lambdas) {
        lambdas = g_array_new(false, false, sizeof(Dwarf_Die));
        list_lambdas(names, scope, lambdas, 0);
        g_hash_table_insert(names->lambdas, scope->addr, lambdas);
    }
    return count_up_to(lambdas, lambda);
}

const char *die_names_symbol(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    const char *symbol = dwarf_formstring(dwarf_attr_integrate(die, DW_AT_linkage_name, &attribute));
    return symbol ? symbol : dwarf_formstring(dwarf_attr_integrate(die, DW_AT_MIPS_linkage_name, &attribute));
}

static bool is_named_after(Dwarf_Die *die, Dwarf_Die *parent)
{
    switch (dwarf_tag(parent)) {
    case DW_TAG_namespace:
        /* An external function without a mangled name is `extern "C"`. */
        return dwarf_tag(die) != DW_TAG_subprogram || !dwarf_hasattr(die, DW_AT_external);
    case DW_TAG_subprogram:
    case DW_TAG_inlined_subroutine:
        return is_class(die);
    default:
        return is_class(parent);
    }
}

static void append_name(struct die_names *names, Dwarf_Die *die, int depth)
{
    const char *symbol = is_class(die) ? NULL : die_names_symbol(die);
    g_autofree char *demangled = symbol ? demangle_plain(symbol) : NULL;
    if (demangled) {
        g_string_append(names->name, demangled);
        return;
    }
    Dwarf_Die declaration = declaration_of(*die), parent;
    bool has_parent = !symbol && depth < MAX_DEPTH && find_parent(names, &declaration, &parent);
    if (has_parent && is_named_after(&declaration, &parent)) {
        append_name(names, &parent, depth + 1);
        g_string_append(names->name, "::");
    }
    const char *name = dwarf_diename(die);
    if (name || (name = dwarf_diename(&declaration)) || (name = symbol))
        g_string_append(names->name, name);
    else if (dwarf_tag(die) == DW_TAG_namespace)
        g_string_append(names->name, "(anonymous namespace)");
    else if (has_parent && is_lambda(names, &declaration))
        g_string_append_printf(names->name, "{lambda(...)#%u}", lambda_number(names, &parent, &declaration));
    else
        g_string_append(names->name, is_class(die) ? "{unnamed type}" : "???");
}

bool die_names_is_ada(Dwarf_Die *die)
{
    enum { ADA_2005 = 0x2e, ADA_2012 = 0x2f }; /* newer than some releases of libdw */
    Dwarf_Die unit;
    int language = dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
    return language == DW_LANG_Ada83 || language == DW_LANG_Ada95 || language == ADA_2005 ||
           language == ADA_2012;
}

struct die_name die_names_function(struct die_names *names, Dwarf_Die *function)
{
    g_string_truncate(names->name, 0);
    append_name(names, function, 0);
    const char *plain = names->name->str, *symbol = die_names_symbol(function);
    bool is_ada = die_names_is_ada(function);
    g_free(names->readable);
    names->readable = demangle_readable(symbol ? symbol : plain, plain, is_ada);
    /* A Fortran procedure's entry has its bare name, and the symbol has the module too. */
    if (!names->readable && symbol)
        names->readable = demangle_readable(symbol, symbol, is_ada);
    return names->readable ? (struct die_name){names->readable, plain} : (struct die_name){plain, NULL};
}
