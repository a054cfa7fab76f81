#include "profile/dwarf/demangle.h"

#include <glib.h>
#include <stdlib.h>
#include <string.h>

#if __has_include(<libiberty/demangle.h>)
#include <libiberty/demangle.h>
#else
#include <demangle.h> /* as on Fedora */
#endif

#include "profile/dwarf/rust_names.h"

char *demangle_plain(const char *symbol)
{
    return cplus_demangle(symbol, DMGL_AUTO | DMGL_PARAMS | DMGL_ANSI);
}

bool demangle_may_be_ada(const char *symbol)
{
    return g_str_has_prefix(symbol, "_ada_") || (g_ascii_islower(*symbol) && strstr(symbol, "__"));
}

/* The demangler puts angle brackets around a symbol that it does not understand, and it knows no suffix of
 * the optimiser, such as `.isra.0`. */
static char *ada_name(const char *symbol)
{
    size_t length = strcspn(symbol, ".");
    g_autofree char *stem = g_strndup(symbol, length), *name = ada_demangle(stem, 0);
    return *name == '<' ? NULL : g_strconcat(name, symbol + length, NULL);
}

/* A module's procedure is `__module_MOD_procedure` with GNU Fortran, and `_QMmodulePprocedure` with Flang.
 * Both write the user's names in lower case. */
static char *fortran_name(const char *symbol)
{
    bool is_flang = g_str_has_prefix(symbol, "_QM");
    const char *prefix = is_flang ? "_QM" : "__", *separator = is_flang ? "P" : "_MOD_";
    if (!g_str_has_prefix(symbol, prefix))
        return NULL;
    const char *module = symbol + strlen(prefix), *end = strstr(module, separator);
    if (!end || !g_ascii_islower(*module))
        return NULL;
    return g_strdup_printf("%.*s::%s", (int)(end - module), module, end + strlen(separator));
}

/* Compilers move the body of an OpenMP construct to a function of its own. GCC calls that `host._omp_fn.0`,
 * and Clang `host.omp_outlined.1` or, in older releases, only `.omp_outlined..1`. */
static char *openmp_name(const char *symbol, bool is_ada)
{
    static const struct {
        const char *suffix, *kind;
    } constructs[] = {{"._omp_fn", "region"},
                      {"._omp_cpyfn", "copy"},
                      {".omp_outlined", "region"},
                      {".omp_task_entry", "task"}};
    for (size_t index = 0; index < G_N_ELEMENTS(constructs); index++) {
        const char *suffix = strstr(symbol, constructs[index].suffix);
        if (!suffix)
            continue;
        const char *digits = strpbrk(suffix, "0123456789");
        g_autofree char *host = g_strndup(symbol, suffix - symbol), *plain = demangle_plain(host);
        const char *host_name = plain ? plain : host;
        g_autofree char *readable = demangle_readable(host, host_name, is_ada);
        return g_strdup_printf("%s%s{OpenMP %s#%lu}", readable ? readable : host_name, *host ? "::" : "",
                               constructs[index].kind, digits ? strtoul(digits, NULL, 10) : 0);
    }
    return NULL;
}

char *demangle_readable(const char *symbol, const char *plain, bool is_ada)
{
    char *name = strstr(symbol, "omp_") ? openmp_name(symbol, is_ada) : NULL;
    if (name)
        return name;
    if (strcmp(symbol, plain) == 0)
        return is_ada && demangle_may_be_ada(symbol) ? ada_name(symbol) : fortran_name(symbol);
    name = rust_names_unify(symbol, plain);
    if (name && strcmp(name, plain) == 0)
        g_clear_pointer(&name, g_free);
    return name;
}
