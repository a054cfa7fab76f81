/* The table of options, and the parser and help text that it drives. */
#include "annotate/command_line.h"

#include <getopt.h>
#include <stdlib.h>

#include "annotate/diff/changes_text.h"
#include "annotate/formats.h"
#include "annotate/suite/folders.h"
#include "annotate/views/views.h"

enum value_type { VALUE_FLAG, VALUE_YES_NO, VALUE_NUMBER, VALUE_TEXT, VALUE_LIST };

struct option_row {
    const char *name;
    char letter;
    enum value_type type;
    size_t field;
    const char *argument;
    const char *help;
};

#define FIELD(name) offsetof(struct options, name)

/* clang-format off */
static const struct option_row table[OPTION_COUNT] = {
    [OPTION_FORMAT] = {"format", 0, VALUE_TEXT, FIELD(format), "NAME", "what to write; see Formats below"},
    [OPTION_OUTPUT] = {"output", 'o', VALUE_TEXT, FIELD(output), "FILE",
        "write to FILE, not to standard output"},
    [OPTION_BENCHMARK] = {"benchmark", 0, VALUE_TEXT, FIELD(benchmark), "NAME",
        "open one benchmark of a folder from ctrace_bench"},
    [OPTION_SHOW] = {"show", 0, VALUE_TEXT, FIELD(show), "A,B",
        "the events to show; folded takes one, or 'calls'"},
    [OPTION_FOCUS] = {"focus", 0, VALUE_LIST, FIELD(focus), "GLOB",
        "keep the stacks through a matching function"},
    [OPTION_HIDE] = {"hide", 0, VALUE_LIST, FIELD(hide), "GLOB",
        "charge these functions, objects or folders to their callers"},
    [OPTION_ONLY] = {"only", 0, VALUE_LIST, FIELD(only), "GLOB", "hide all but these"},
    [OPTION_MINE] = {"mine", 0, VALUE_FLAG, FIELD(mine), NULL, "hide all but your own code"},
    [OPTION_EXCLUDE] = {"exclude", 0, VALUE_LIST, FIELD(exclude), "GLOB",
        "leave out matching functions and all that they call"},
    [OPTION_PER] = {"per", 0, VALUE_TEXT, FIELD(per), "FUNCTION", "divide costs by the calls of this function"},
    [OPTION_DEPTH] = {"depth", 0, VALUE_NUMBER, FIELD(depth), "N",
        "keep N levels, from the focus if there is one"},
    [OPTION_THREAD] = {"thread", 0, VALUE_NUMBER, FIELD(thread), "N", "keep only this thread"},
    [OPTION_PART] = {"part", 0, VALUE_NUMBER, FIELD(part), "N", "keep only this part (dump)"},
    [OPTION_INLINES] = {"inlines", 0, VALUE_YES_NO, FIELD(inlines), "yes|no",
        "show inlined functions as frames [yes]"},
    [OPTION_DEBUG_DIR] = {"debug-dir", 0, VALUE_LIST, FIELD(debug_folders), "DIR",
        "look for binaries and debug files here too"},
    [OPTION_DEBUGINFOD] = {"debuginfod", 0, VALUE_YES_NO, FIELD(debuginfod), "yes|no",
        "download debug files if $DEBUGINFOD_URLS is set [yes]"},
    [OPTION_FULL_NAMES] = {"full-names", 0, VALUE_FLAG, FIELD(full_names), NULL,
        "keep template and parameter lists"},
    [OPTION_INCLUDE] = {"include", 'I', VALUE_LIST, FIELD(include), "DIR", "look for source files here too"},
    [OPTION_VIEW] = {"view", 0, VALUE_TEXT, FIELD(view), "NAME", "which text report; see Views below"},
    [OPTION_FUNCTION] = {"function", 0, VALUE_TEXT, FIELD(function), "GLOB",
        "show a function's callers and callees"},
    [OPTION_SOURCE] = {"source", 0, VALUE_LIST, FIELD(source), "GLOB",
        "annotate a source file or a function"},
    [OPTION_DISASSEMBLE] = {"disassemble", 0, VALUE_TEXT, FIELD(disassemble), "GLOB",
        "annotate a function's instructions"},
    [OPTION_LIMIT] = {"limit", 0, VALUE_NUMBER, FIELD(limit), "N", "show up to N rows in each list; 0: all"},
    [OPTION_COLLAPSE_RECURSION] = {"collapse-recursion", 0, VALUE_FLAG, FIELD(collapse_recursion), NULL,
        "in trees, show a function once on each path"},
    [OPTION_FOLD_START] = {"fold-start", 0, VALUE_YES_NO, FIELD(fold_start), "yes|no",
        "in trees, fold the frames above your code [yes]"},
    [OPTION_LINE_COUNTS] = {"line-counts", 0, VALUE_FLAG, FIELD(line_counts), NULL,
        "in source, show how many times each line ran"},
    [OPTION_SORT] = {"sort", 0, VALUE_TEXT, FIELD(sort), "A[:N],B",
        "sort by these events, with thresholds, or by 'calls'"},
    [OPTION_THRESHOLD] = {"threshold", 0, VALUE_TEXT, FIELD(threshold), "PERCENT",
        "list this much of the cost [99]"},
    [OPTION_INCLUSIVE] = {"inclusive", 0, VALUE_YES_NO, FIELD(inclusive), "yes|no",
        "sort by inclusive cost [no]"},
    [OPTION_TREE] = {"tree", 0, VALUE_TEXT, FIELD(tree), "WHICH",
        "list callers too: none, caller, calling, both"},
    [OPTION_AUTO] = {"auto", 0, VALUE_YES_NO, FIELD(annotate_all), "yes|no",
        "annotate the listed functions' files"},
    [OPTION_CONTEXT] = {"context", 0, VALUE_NUMBER, FIELD(context), "N",
        "lines around each annotated line [8]"},
    [OPTION_SHOW_PERCS] = {"show-percs", 0, VALUE_YES_NO, FIELD(show_percents), "yes|no",
        "show percentages [yes]"},
    [OPTION_DIFF] = {"diff", 0, VALUE_FLAG, FIELD(diff), NULL, "compare two files or folders, OLD and NEW"},
    [OPTION_FAIL_ABOVE] = {"fail-above", 0, VALUE_LIST, FIELD(fail_above), "LIMIT",
        "exit 1 on more growth: 1%, 5000, D1mr:2%, median:FUNCTION:2%"},
    [OPTION_OLD_SOURCES] = {"old-sources", 0, VALUE_TEXT, FIELD(old_sources), "DIR",
        "where --diff finds the old version's source files"},
    [OPTION_REPLAY] = {"replay", 0, VALUE_FLAG, FIELD(replay), NULL, "print the timeline as a call trace"},
    [OPTION_CHECK] = {"check", 0, VALUE_FLAG, FIELD(check), NULL, "verify each file's invariants"},
    [OPTION_VERSION] = {"version", 0, VALUE_FLAG, FIELD(version), NULL, "print the version"},
    [OPTION_HELP] = {"help", 'h', VALUE_FLAG, FIELD(help), NULL, "print this help"},
};
/* clang-format on */

#define EVERY_REPORT_TAKES                                                                                   \
    (TAKES(FORMAT) | TAKES(OUTPUT) | TAKES(BENCHMARK) | TAKES(PART) | TAKES(DIFF) | TAKES(CHECK))

/* getopt_long returns this plus the option for a long name, and the letter for a short one. */
enum { FIRST_LONG_CODE = 256 };

void command_line_print_help(FILE *out)
{
    fputs("Usage: ctrace_annotate [options] [file...]\n\n"
          "Reports on ctrace profiles and other Callgrind-format files, plain or gzipped.\n"
          "Several files are added up. With none, it reads the newest profile in this folder.\n"
          "Given a folder from ctrace_bench, it lists or compares the benchmarks in it.\n\nOptions:\n",
          out);
    for (const struct option_row *row = table; row < table + OPTION_COUNT; row++) {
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

static bool set_option(struct options *options, enum option_id option, const char *value, GError **error)
{
    const struct option_row *row = &table[option];
    options->given |= OPTION_BIT(option);
    void *field = (char *)options + row->field;
    guint64 number;
    switch (row->type) {
    case VALUE_FLAG:
        *(bool *)field = true;
        break;
    case VALUE_YES_NO:
        *(bool *)field = strcmp(value, "yes") == 0;
        if (!*(bool *)field && strcmp(value, "no") != 0)
            return !report_fail(error, "--%s takes yes or no, not '%s'", row->name, value);
        break;
    case VALUE_NUMBER:
        if (!g_ascii_string_to_unsigned(value, 10, 0, UINT32_MAX, &number, NULL))
            return !report_fail(error, "--%s takes a whole number, not '%s'", row->name, value);
        *(uint32_t *)field = number;
        break;
    case VALUE_TEXT:
        g_free(*(char **)field);
        *(char **)field = g_strdup(value);
        break;
    case VALUE_LIST: {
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

/* The name of the first option of a set that is not empty. */
static const char *first_name(option_set set)
{
    return table[__builtin_ctzll(set)].name;
}

static bool refuse_ignored_by_format(const struct options *options, const struct format *format,
                                     GError **error)
{
    if (!(options->diff ? format->write_diff : format->write))
        return !report_fail(error, "--format=%s %s --diff", format->name,
                            options->diff ? "cannot show a" : "needs");
    option_set ignored = options->given & ~(EVERY_REPORT_TAKES | formats_takes(format, options->diff));
    option_set of_other_mode = ignored & formats_takes(format, !options->diff);
    if (of_other_mode)
        report_fail(error, "--%s %s --diff", first_name(of_other_mode),
                    options->diff ? "has no effect with" : "needs");
    else if (ignored)
        report_fail(error, "--%s has no effect with --format=%s", first_name(ignored), format->name);
    return !ignored;
}

static bool refuse_ignored_by_view(const struct options *options, GError **error)
{
    const struct view_kind *view = views_choose(options, error);
    option_set ignored = view ? views_ignored(view, options) : 0;
    if (ignored)
        report_fail(error, "--%s has no effect on the %s view", first_name(ignored), view->name);
    return view && !ignored;
}

static bool refuse_ignored_by_diff_view(const struct options *options, GError **error)
{
    option_set ignored;
    const char *name = changes_choose_view(options, &ignored, error);
    if (ignored)
        report_fail(error, "--%s has no effect on the %s view of --diff", first_name(ignored), name);
    return name && !ignored;
}

static bool refuse_ignored_by_suite(const struct options *options, const struct format *format,
                                    GError **error)
{
    option_set ignored =
        options->given & ~(TAKES(FORMAT) | TAKES(OUTPUT) | TAKES(DIFF) | format->suite_takes);
    if (!format->write_suite)
        report_fail(error, "--format=%s shows one benchmark; name it with --benchmark", format->name);
    else if (options->fail_above && !options->diff)
        report_fail(error, "--fail-above needs --diff");
    else if (ignored)
        report_fail(error, "--%s has no effect on a whole suite; name one benchmark with --benchmark",
                    first_name(ignored));
    return !*error;
}

static bool refuse_ignored(const struct options *options, GError **error)
{
    if (options->check && options->format)
        return !report_fail(error, "--check writes no report, so it takes no --format");
    if (options->diff && (options->check || g_strv_length(options->files) != 2))
        return !report_fail(error, "--diff takes two files, OLD and NEW, and no --check");
    if (options->check) {
        option_set ignored = options->given & ~EVERY_REPORT_TAKES;
        return !ignored || !report_fail(error, "--%s has no effect with --check", first_name(ignored));
    }
    const struct format *format = formats_find(options->format, error);
    if (format && !options->benchmark && folders_are_named(options))
        return refuse_ignored_by_suite(options, format, error);
    if (!format || !refuse_ignored_by_format(options, format, error))
        return false;
    if (format->write != views_write)
        return true;
    return (options->diff ? refuse_ignored_by_diff_view : refuse_ignored_by_view)(options, error);
}

static void warn_of_missing_folders(const char *option, char *const *folders)
{
    for (; folders && *folders; folders++)
        if (!g_file_test(*folders, G_FILE_TEST_IS_DIR))
            report_warn("%s names %s, which is not a folder", option, *folders);
}

/* After these mistakes the report is still right, but is probably not the one that the user meant. */
static void warn_of_mistakes(const struct options *options)
{
    warn_of_missing_folders("-I", options->include);
    warn_of_missing_folders("--old-sources", (char *[]){options->old_sources, NULL});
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
    for (char **file = options->files + count; *file; file++) {
        set_option(options, OPTION_SOURCE, *file, NULL);
        g_clear_pointer(file, g_free);
    }
}

bool command_line_parse(struct options *options, char **arguments, GError **error)
{
    *options =
        (struct options){.show_percents = true, .inlines = true, .debuginfod = true, .fold_start = true};
    struct option long_options[OPTION_COUNT + 1] = {0};
    g_autoptr(GString) letters = g_string_new(":");
    for (int index = 0; index < OPTION_COUNT; index++) {
        bool has_value = table[index].type != VALUE_FLAG;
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
        /* callgrind_annotate also takes a letter's value after an equals sign. */
        const char *value = code < FIRST_LONG_CODE && optarg && *optarg == '=' ? optarg + 1 : optarg;
        if (!set_option(options, index, value, error))
            return false;
    }
    if (options->replay && !options->format && !options->check)
        options->format = g_strdup("replay");
    if (options_given(options, OPTION_LIMIT) && !options->limit)
        options->limit = UINT32_MAX;
    options->files = g_strdupv(arguments + optind);
    if (!options->format && !options->diff && !options->check && !options->replay)
        take_source_files(options);
    if (options->help || options->version)
        return true;
    if (!refuse_ignored(options, error))
        return false;
    warn_of_mistakes(options);
    options->mine_in_scripts = !options->only && !options->hide && !options->diff && !options->check &&
                               formats_find(options->format, NULL)->write == views_write &&
                               strcmp(views_choose(options, NULL)->name, "summary") == 0;
    return true;
}

void command_line_clear(struct options *options)
{
    for (const struct option_row *row = table; row < table + OPTION_COUNT; row++) {
        void *field = (char *)options + row->field;
        if (row->type == VALUE_TEXT)
            g_clear_pointer((char **)field, g_free);
        else if (row->type == VALUE_LIST)
            g_clear_pointer((char ***)field, g_strfreev);
    }
    g_strfreev(options->files);
}
