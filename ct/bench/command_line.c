/* The table of options, and the parser and help text that it drives. A long option that is not in the table
 * is ctrace's, which getopt cannot allow for. */
#include "bench/command_line.h"

#include <stdio.h>
#include <string.h>

#include "bench/messages.h"
#include "bench/suite_file.h"
#include "profile/suite/suite.h"

enum { DEFAULT_TIMEOUT = 600, MOST_JOBS = 1024 };

enum option_id {
    OPTION_HEADING,
    OPTION_GOOGLE,
    OPTION_CRITERION,
    OPTION_CTEST,
    OPTION_SUITE,
    OPTION_FILTER,
    OPTION_SHARD,
    OPTION_LIST,
    OPTION_OUTPUT,
    OPTION_JOBS,
    OPTION_TIMEOUT,
    OPTION_ENV,
    OPTION_KEEP_ENV,
    OPTION_SOURCES,
    OPTION_QUIET,
    OPTION_AGAINST,
    OPTION_BUILD,
    OPTION_FAIL_ABOVE,
    OPTION_OF_REPORT,
    OPTION_VERSION,
    OPTION_HELP
};

/* clang-format off */
static const struct option_row {
    enum option_id id;
    char letter;
    const char *name, *argument, *help;
} table[] = {
    {OPTION_HEADING, .help = "What to run"},
    {OPTION_GOOGLE, 0, "google-benchmark", "PROGRAM", "each case of a Google Benchmark program"},
    {OPTION_CRITERION, 0, "criterion", "PROGRAM", "each case of a Criterion program"},
    {OPTION_CTEST, 0, "ctest", "BUILD_FOLDER", "each test of a CMake project"},
    {OPTION_SUITE, 0, "suite", "FILE", "the benchmarks and limits of a suite file"},
    {OPTION_FILTER, 0, "filter", "GLOB", "only the benchmarks with a matching name"},
    {OPTION_SHARD, 0, "shard", "K/N", "only the Kth of N shares of them"},
    {OPTION_LIST, 0, "list", NULL, "print their names, and record nothing"},
    {OPTION_HEADING, .help = "Recording"},
    {OPTION_OUTPUT, 'o', "output", "DIR", "the folder for the results"},
    {OPTION_JOBS, 'j', "jobs", "N", "run N at once [the number of CPUs]"},
    {OPTION_TIMEOUT, 0, "timeout", "SECONDS", "the time limit of each [600]"},
    {OPTION_ENV, 0, "env", "NAME[=VALUE]", "pass on or set a variable; PATH and LD_LIBRARY_PATH always pass"},
    {OPTION_KEEP_ENV, 0, "keep-env", NULL, "pass on all variables"},
    {OPTION_SOURCES, 0, "sources", "yes|no", "copy the source files that ran into the folder [yes]"},
    {OPTION_QUIET, 'q', "quiet", NULL, "show only failures and warnings"},
    {OPTION_HEADING, .help = "Comparing with a Git revision"},
    {OPTION_AGAINST, 0, "against", "GIT_REF", "record this revision too, and compare"},
    {OPTION_BUILD, 0, "build", "COMMAND", "builds each side, in a copy outside the working tree"},
    {OPTION_FAIL_ABOVE, 0, "fail-above", "LIMIT", "exit 1 if any benchmark grew more: 1%, 5000, D1mr:2%"},
    {OPTION_OF_REPORT, 0, "format", "text|markdown|json", "the form of the comparison [text]"},
    {OPTION_OF_REPORT, 0, "show", "A,B", "the events to compare"},
    {OPTION_OF_REPORT, 0, "focus", "GLOB", "compare only the stacks through a matching function"},
    {OPTION_OF_REPORT, 0, "exclude", "GLOB", "leave out matching functions, with all that they call"},
    {OPTION_OF_REPORT, 0, "per", "FUNCTION", "divide costs by the calls of this function"},
    {OPTION_HEADING, .help = "Others"},
    {OPTION_VERSION, 0, "version", NULL, "print the version"},
    {OPTION_HELP, 'h', "help", NULL, "print this help"},
};
/* clang-format on */

#define TABLE_END (table + G_N_ELEMENTS(table))

void command_line_print_help(void)
{
    puts("Usage: ctrace_bench -o DIR [options] ['NAME=COMMAND'...] [-- PROGRAM [ARGUMENT...]]\n\n"
         "Records one profile for each benchmark, for `ctrace_annotate DIR` and `ctrace_annotate --diff OLD "
         "NEW`.");
    for (const struct option_row *row = table; row < TABLE_END; row++) {
        if (row->id == OPTION_HEADING) {
            printf("\n%s:\n", row->help);
            continue;
        }
        g_autofree char *usage =
            g_strconcat("--", row->name, row->argument ? "=" : NULL, row->argument, NULL);
        printf("  %c%c%c %-28s %s\n", row->letter ? '-' : ' ', row->letter ? row->letter : ' ',
               row->letter ? ',' : ' ', usage, row->help);
    }
    puts("\nAny other option goes to ctrace, such as --cache-sim=yes.\n"
         "The exit status is 0, 1 if a benchmark failed or grew too much, or 2 for an error.");
}

static bool parse_count(const char *text, uint32_t most, uint32_t *count)
{
    guint64 number = 0;
    bool is_count = text && g_ascii_string_to_unsigned(text, 10, 1, most, &number, NULL);
    *count = number;
    return is_count;
}

static bool parse_shard(struct options *options, const char *text, GError **error)
{
    g_auto(GStrv) numbers = g_strsplit(text, "/", 2);
    return (numbers[0] && parse_count(numbers[1], SUITE_MOST_SHARDS, &options->shard_count) &&
            parse_count(numbers[0], options->shard_count, &options->shard)) ||
           messages_fail(error, "takes K/N, where K is from 1 to N and N is at most %d, not '%s'",
                         SUITE_MOST_SHARDS, text);
}

static bool add_to_report(struct options *options, const struct option_row *row, const char *value,
                          GError **error)
{
    if (g_str_equal(row->name, "format") &&
        !g_strv_contains((const char *[]){"text", "markdown", "json", NULL}, value))
        return messages_fail(error, "takes text, markdown or json, not '%s'", value);
    g_ptr_array_add(options->report, g_strconcat("--", row->name, "=", value, NULL));
    return true;
}

static bool set_option(struct options *options, const struct option_row *row, const char *value,
                       GError **error)
{
    if (row->argument && (!value || !*value))
        return messages_fail(error, "needs a value");
    if (!row->argument && value)
        return messages_fail(error, "takes no value");
    switch (row->id) {
    case OPTION_GOOGLE:
        return options_add_source(options, SOURCE_GOOGLE, NULL, value);
    case OPTION_CRITERION:
        return options_add_source(options, SOURCE_CRITERION, NULL, value);
    case OPTION_CTEST:
        return options_add_source(options, SOURCE_CTEST, NULL, value);
    case OPTION_FILTER:
        g_ptr_array_add(options->filters, (char *)value);
        return true;
    case OPTION_SHARD:
        return parse_shard(options, value, error);
    case OPTION_LIST:
        return options->lists = true;
    case OPTION_OUTPUT:
        return (options->output = value);
    case OPTION_JOBS:
        return parse_count(value, MOST_JOBS, &options->jobs) ||
               messages_fail(error, "takes a number from 1 to %d, not '%s'", MOST_JOBS, value);
    case OPTION_TIMEOUT:
        return settings_add_timeout(&options->settings, value, error);
    case OPTION_ENV:
        return settings_add_variable(&options->settings, value, error);
    case OPTION_KEEP_ENV:
        return options->keeps_environment = true;
    case OPTION_SOURCES:
        options->keeps_sources = g_str_equal(value, "yes");
        return options->keeps_sources || g_str_equal(value, "no") ||
               messages_fail(error, "takes yes or no, not '%s'", value);
    case OPTION_QUIET:
        return options->quiet = true;
    case OPTION_AGAINST:
        return (options->against = (char *)value);
    case OPTION_BUILD:
        return (options->build = (char *)value);
    case OPTION_FAIL_ABOVE: {
        struct settings checked;
        settings_init(&checked);
        return settings_add_limit(&checked, value, error) && add_to_report(options, row, value, error);
    }
    case OPTION_OF_REPORT:
        return add_to_report(options, row, value, error);
    case OPTION_VERSION:
        return options->version = true;
    case OPTION_HELP:
        return options->help = true;
    default:
        g_assert_not_reached();
    }
}

/* Finds the row of --name, --name=value, -x or -xvalue. */
static const struct option_row *find_row(const char *argument, const char **value)
{
    size_t length = strcspn(argument, "=");
    for (const struct option_row *row = table; row < TABLE_END; row++) {
        if (row->letter && argument[1] == row->letter) {
            *value = argument[2] ? argument + 2 : NULL;
            return row;
        }
        if (row->name && argument[1] == '-' && length == strlen(row->name) + 2 &&
            g_str_has_prefix(argument + 2, row->name)) {
            *value = argument[length] ? argument + length + 1 : NULL;
            return row;
        }
    }
    return NULL;
}

/* Moves `*at` past a value that is a word of its own. */
static bool take_option(struct options *options, char ***at, GError **error)
{
    const char *argument = **at, *value = NULL;
    const struct option_row *row = find_row(argument, &value);
    if (!row && argument[1] != '-')
        return messages_fail(error, "unknown option %s; see --help", argument);
    if (row && row->argument && !value && (*at)[1])
        value = *++*at;
    if (row && row->id == OPTION_SUITE)
        return value ? suite_file_read(options, value, error) : messages_fail(error, "--suite needs a value");
    if (row ? set_option(options, row, value, error)
            : settings_add_recording(&options->settings, argument, error))
        return true;
    g_prefix_error(error, "%s%s ", row ? "--" : "an option", row ? row->name : "");
    return false;
}

static bool take_named_command(struct options *options, const char *argument, GError **error)
{
    const char *sign = strchr(argument, '=');
    g_autofree char *name = g_strstrip(g_strndup(argument, sign ? sign - argument : 0));
    if (!*name || strstr(name, " -") || !g_shell_parse_argv(sign + 1, NULL, NULL, NULL))
        return messages_fail(
            error, "'%s' is not NAME=COMMAND; quote a command as one word, as in 'small=./parse a.json'",
            argument);
    return options_add_source(options, SOURCE_COMMAND, name, sign + 1);
}

static void take_last_command(struct options *options, char **words)
{
    g_autoptr(GString) text = g_string_new(NULL);
    for (char **word = words; *word; word++) {
        g_autofree char *quoted = g_shell_quote(*word);
        g_string_append_printf(text, "%s ", quoted);
    }
    g_autofree char *name = g_path_get_basename(words[0]);
    options_add_source(options, SOURCE_COMMAND, name, text->str);
}

static bool check_together(const struct options *options, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    bool has_source = false;
    for (guint i = 0; i < options->sources->len; i++) {
        const struct source *source = options->sources->pdata[i];
        has_source |= source->kind != SOURCE_NONE;
        if (source->kind && source->name && !g_hash_table_add(names, source->name))
            return messages_fail(error, "%s%sthe name '%s' is used twice", source->place ? source->place : "",
                                 source->place ? ": " : "", source->name);
    }
    if (!has_source)
        return messages_fail(error, "there is nothing to run; see --help");
    if (options->lists && (options->output || options->against))
        return messages_fail(error, "--list records nothing, so it takes neither -o nor --against");
    if (!options->output && !options->against && !options->lists)
        return messages_fail(error, "name a folder for the results with -o");
    if (!options->against != !options->build)
        return messages_fail(error,
                             "--against and --build need each other; use --build=true if nothing is built");
    return options->against || !options->report->len ||
           messages_fail(error, "%s needs --against, or else belongs to ctrace_annotate",
                         (char *)options->report->pdata[0]);
}

bool command_line_parse(struct options *options, char **arguments, GError **error)
{
    *options = (struct options){.sources = g_ptr_array_new(),
                                .filters = g_ptr_array_new(),
                                .report = g_ptr_array_new(),
                                .shard = 1,
                                .shard_count = 1,
                                .jobs = g_get_num_processors(),
                                .keeps_sources = true};
    settings_init(&options->settings);
    options->settings.timeout = DEFAULT_TIMEOUT;
    char **at = arguments;
    for (; *at && !g_str_equal(*at, "--"); at++)
        if (!(**at == '-' ? take_option(options, &at, error) : take_named_command(options, *at, error)))
            return false;
    if (*at && at[1])
        take_last_command(options, at + 1);
    return options->help || options->version || check_together(options, error);
}
