/* The table of options, and the parser and help text that it drives. */
#include "annotate/report/options.h"

#include <getopt.h>
#include <stdlib.h>

#include "annotate/formats.h"
#include "annotate/views/views.h"

enum option_type { OPTION_FLAG, OPTION_YES_NO, OPTION_NUMBER, OPTION_TEXT, OPTION_LIST };

struct option_row {
    const char *name;
    char letter;
    enum option_type type;
    size_t field;
    const char *argument;
    const char *formats; /* those that use it, separated by spaces, where "check" is --check; NULL for all */
    const char *help;
};

#define FIELD(name) offsetof(struct options, name)

/* The formats that show an analysis, rather than the profile as it was recorded. */
#define ANALYSED "text markdown folded json html pprof"
#define FILTERED ANALYSED " perfetto replay"

/* A format followed by +diff takes an option only with --diff, and by -diff only without. */
#define VIEWS "text-diff"

/* clang-format off */
static const struct option_row table[] = {
    {"format", 0, OPTION_TEXT, FIELD(format), "NAME", NULL, "what to write; see Formats below"},
    {"output", 'o', OPTION_TEXT, FIELD(output), "FILE", NULL, "write to FILE, not to standard output"},
    {"show", 0, OPTION_TEXT, FIELD(show), "A,B", "text markdown folded json+diff html pprof",
     "the events to show; folded takes one, or 'calls'"},
    {"focus", 0, OPTION_LIST, FIELD(focus), "GLOB", FILTERED, "keep the stacks through a matching function"},
    {"hide", 0, OPTION_LIST, FIELD(hide), "GLOB", FILTERED, "charge matching functions to their callers"},
    {"depth", 0, OPTION_NUMBER, FIELD(depth), "N", FILTERED, "keep N levels, from the focus if there is one"},
    {"thread", 0, OPTION_NUMBER, FIELD(thread), "N", FILTERED, "keep only this thread"},
    {"part", 0, OPTION_NUMBER, FIELD(part), "N", NULL, "keep only this part (dump)"},
    {"inlines", 0, OPTION_YES_NO, FIELD(inlines), "yes|no", ANALYSED " ctrace",
     "show inlined functions as frames [yes]"},
    {"debug-dir", 0, OPTION_LIST, FIELD(debug_folders), "DIR", ANALYSED " ctrace",
     "look for binaries and debug files here too"},
    {"full-names", 0, OPTION_FLAG, FIELD(full_names), NULL, "text markdown html perfetto replay",
     "keep template and parameter lists"},
    {"include", 'I', OPTION_LIST, FIELD(include), "DIR", VIEWS " html", "look for source files here too"},
    {"view", 0, OPTION_TEXT, FIELD(view), "NAME", VIEWS, "which text report; see Views below"},
    {"function", 0, OPTION_TEXT, FIELD(function), "GLOB", VIEWS, "show a function's callers and callees"},
    {"source", 0, OPTION_LIST, FIELD(source), "GLOB", VIEWS, "annotate a source file or a function"},
    {"disassemble", 0, OPTION_TEXT, FIELD(disassemble), "GLOB", VIEWS, "annotate a function's instructions"},
    {"limit", 0, OPTION_NUMBER, FIELD(limit), "N", "text markdown json+diff", "show up to N rows in each list; 0: all"},
    {"sort", 0, OPTION_TEXT, FIELD(sort), "A[:N],B", VIEWS, "sort by these events, with thresholds"},
    {"threshold", 0, OPTION_TEXT, FIELD(threshold), "PERCENT", VIEWS, "list this much of the cost [99]"},
    {"inclusive", 0, OPTION_YES_NO, FIELD(inclusive), "yes|no", "text markdown json+diff",
     "sort by inclusive cost [no]"},
    {"tree", 0, OPTION_TEXT, FIELD(tree), "WHICH", VIEWS, "list callers too: none, caller, calling, both"},
    {"auto", 0, OPTION_YES_NO, FIELD(annotate_all), "yes|no", VIEWS, "annotate the listed functions' files"},
    {"context", 0, OPTION_NUMBER, FIELD(context), "N", VIEWS, "lines around each annotated line [8]"},
    {"show-percs", 0, OPTION_YES_NO, FIELD(show_percents), "yes|no", VIEWS, "show percentages [yes]"},
    {"diff", 0, OPTION_FLAG, FIELD(diff), NULL, NULL, "compare two files, OLD and NEW"},
    {"fail-above", 0, OPTION_LIST, FIELD(fail_above), "LIMIT", "text+diff markdown json+diff",
     "exit 1 on more growth: 1%, 5000, D1mr:2%"},
    {"replay", 0, OPTION_FLAG, FIELD(replay), NULL, "replay", "print the timeline as a call trace"},
    {"check", 0, OPTION_FLAG, FIELD(check), NULL, NULL, "verify each file's invariants"},
    {"version", 0, OPTION_FLAG, FIELD(version), NULL, NULL, "print the version"},
    {"help", 'h', OPTION_FLAG, FIELD(help), NULL, NULL, "print this help"},
};
/* clang-format on */

enum { ROW_COUNT = G_N_ELEMENTS(table), FIRST_LONG_CODE = 256 };
G_STATIC_ASSERT(ROW_COUNT <= 64);

bool options_given(const struct options *options, const char *name)
{
    int index = 0;
    while (strcmp(table[index].name, name) != 0)
        index++;
    return options->given >> index & 1;
}

void options_print_help(FILE *out)
{
    fputs("Usage: ctrace_annotate [options] [file...]\n\n"
          "Reports on ctrace profiles and other Callgrind-format files, plain or gzipped.\n"
          "Several files are added up. With none, it reads the newest profile in this folder.\n\nOptions:\n",
          out);
    for (const struct option_row *row = table; row < table + ROW_COUNT; row++) {
        g_autofree char *usage =
            g_strconcat("--", row->name, row->argument ? "=" : NULL, row->argument, NULL);
        fprintf(out, "  %c%c%c %-22s %s\n", row->letter ? '-' : ' ', row->letter ? row->letter : ' ',
                row->letter ? ',' : ' ', usage, row->help);
    }
    g_autofree char *formats = formats_names();
    fprintf(out, "\nFormats: %s\n\nViews:\n", formats);
    views_print_help(out);
    fprintf(out, "\nThe exit status is 0, 1 for a failed gate, or 2 for an error.\n");
}

static bool set_option(struct options *options, const struct option_row *row, const char *value,
                       GError **error)
{
    void *field = (char *)options + row->field;
    guint64 number;
    switch (row->type) {
    case OPTION_FLAG:
        *(bool *)field = true;
        break;
    case OPTION_YES_NO:
        *(bool *)field = strcmp(value, "yes") == 0;
        if (!*(bool *)field && strcmp(value, "no") != 0)
            return !report_fail(error, "--%s takes yes or no, not '%s'", row->name, value);
        break;
    case OPTION_NUMBER:
        if (!g_ascii_string_to_unsigned(value, 10, 0, UINT32_MAX, &number, NULL))
            return !report_fail(error, "--%s takes a whole number, not '%s'", row->name, value);
        *(uint32_t *)field = number;
        break;
    case OPTION_TEXT:
        g_free(*(char **)field);
        *(char **)field = g_strdup(value);
        break;
    case OPTION_LIST: {
        char ***list = field;
        guint length = *list ? g_strv_length(*list) : 0;
        *list = g_renew(char *, *list, length + 2);
        (*list)[length] = g_strdup(value);
        (*list)[length + 1] = NULL;
        break;
    }
    }
    return true;
}

static bool refuse_ignored(const struct options *options, GError **error)
{
    if (options->check && options->format)
        return !report_fail(error, "--check writes no report, so it takes no --format");
    if (options->diff && (options->check || g_strv_length(options->files) != 2))
        return !report_fail(error, "--diff takes two files, OLD and NEW, and no --check");
    const struct format *format = formats_find(options->format, error);
    for (int index = 0; format && index < ROW_COUNT; index++) {
        if (!(options->given >> index & 1) || !table[index].formats)
            continue;
        g_auto(GStrv) formats = g_strsplit(table[index].formats, " ", -1);
        const char *name = options->check ? "check" : format->name;
        g_autofree char *this_mode = g_strconcat(name, options->diff ? "+diff" : "-diff", NULL);
        g_autofree char *other_mode = g_strconcat(name, options->diff ? "-diff" : "+diff", NULL);
        if (g_strv_contains((const char *const *)formats, name) ||
            g_strv_contains((const char *const *)formats, this_mode))
            continue;
        if (g_strv_contains((const char *const *)formats, other_mode))
            return !report_fail(error, "--%s %s --diff", table[index].name,
                                options->diff ? "has no effect with" : "needs");
        return !report_fail(error, "--%s has no effect with --%s%s", table[index].name,
                            options->check ? "" : "format=", name);
    }
    return format;
}

static void warn_of_missing_folders(const char *option, char *const *folders)
{
    for (; folders && *folders; folders++)
        if (!g_file_test(*folders, G_FILE_TEST_IS_DIR))
            report_warn("%s names %s, which is not a folder", option, *folders);
}

/* Slips that leave a report which is sound, but is not the one that was meant. */
static void warn_of_slips(const struct options *options)
{
    warn_of_missing_folders("-I", options->include);
    warn_of_missing_folders("--debug-dir", options->debug_folders);
    if (options->debug_folders && !options->inlines && !options->disassemble)
        report_warn("--debug-dir has no effect with --inlines=no");
    const char *extension = options->output ? strrchr(options->output, '.') : NULL;
    if (extension && !options->format && !options->check && formats_find(extension + 1, NULL) &&
        !g_strv_contains((const char *[]){".text", ".ctrace", NULL}, extension))
        report_warn("%s gets the text report; add --format=%s", options->output, extension + 1);
}

/* As with callgrind_annotate, source files may follow the profile. */
static void take_source_files(struct options *options)
{
    guint count = g_strv_length(options->files);
    while (count > 1 && g_regex_match_simple("\\.(c|cc|cpp|cxx|C|h|hh|hpp|hxx|tcc|rs|go|s|S|f90|zig)$",
                                             options->files[count - 1], G_REGEX_RAW, 0))
        count--;
    int index = 0;
    while (table[index].field != FIELD(source))
        index++;
    for (char **file = options->files + count; *file; file++) {
        options->given |= UINT64_C(1) << index;
        set_option(options, &table[index], *file, NULL);
        g_clear_pointer(file, g_free);
    }
}

bool options_parse(struct options *options, char **arguments, GError **error)
{
    *options = (struct options){.show_percents = true, .inlines = true};
    struct option long_options[ROW_COUNT + 1] = {0};
    g_autoptr(GString) letters = g_string_new(":");
    for (int index = 0; index < ROW_COUNT; index++) {
        bool has_value = table[index].type != OPTION_FLAG;
        long_options[index] = (struct option){table[index].name, has_value, NULL, FIRST_LONG_CODE + index};
        if (table[index].letter)
            g_string_append_printf(letters, "%c%s", table[index].letter, has_value ? ":" : "");
    }

    int count = g_strv_length(arguments);
    for (int code; (code = getopt_long(count, arguments, letters->str, long_options, NULL)) != -1;) {
        if (code == ':')
            return !report_fail(error, "%s needs a value", arguments[optind - 1]);
        if (code == '?' && optopt >= FIRST_LONG_CODE)
            return !report_fail(error, "--%s takes no value", table[optopt - FIRST_LONG_CODE].name);
        if (code == '?' && optopt)
            return !report_fail(error, "unknown option -%c; see --help", optopt);
        if (code == '?')
            return !report_fail(error, "unknown option %s; see --help", arguments[optind - 1]);
        int index = 0;
        while (code != FIRST_LONG_CODE + index && code != table[index].letter)
            index++;
        options->given |= UINT64_C(1) << index;
        /* callgrind_annotate also takes a letter's value after an equals sign. */
        const char *value = code < FIRST_LONG_CODE && optarg && *optarg == '=' ? optarg + 1 : optarg;
        if (!set_option(options, &table[index], value, error))
            return false;
    }
    if (options->replay && !options->format && !options->check)
        options->format = g_strdup("replay");
    if (options_given(options, "limit") && !options->limit)
        options->limit = UINT32_MAX;
    options->files = g_strdupv(arguments + optind);
    if (!options->format && !options->diff && !options->check && !options->replay)
        take_source_files(options);
    if (options->help || options->version)
        return true;
    if (!refuse_ignored(options, error))
        return false;
    warn_of_slips(options);
    return true;
}

void options_clear(struct options *options)
{
    for (const struct option_row *row = table; row < table + ROW_COUNT; row++) {
        void *field = (char *)options + row->field;
        if (row->type == OPTION_TEXT)
            g_clear_pointer((char **)field, g_free);
        else if (row->type == OPTION_LIST)
            g_clear_pointer((char ***)field, g_strfreev);
    }
    g_strfreev(options->files);
}
