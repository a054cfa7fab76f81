#include "annotate/suite/standings.h"

#include <math.h>
#include <string.h>

#include "annotate/diff/call_limits.h"
#include "annotate/diff/own_limits.h"
#include "annotate/report/caveats.h"

enum { MOST_NOTES = 8, MOST_NAMED = 3 };

/* The state of standings_find. */
struct survey {
    struct standings *standings;
    size_t width;
    GPtrArray *sentences;    /* the distinct notes on benchmarks, in order */
    GHashTable *subjects;    /* for each of those, the names of the benchmarks that it is about */
    GPtrArray *unmatched;    /* warnings of patterns that no benchmark has matched so far; NULL at first */
    GHashTable *limits;      /* for each limit on single calls, whether it has judged any benchmark */
    GError *first_failure;   /* of a benchmark that could not be measured */
    guint measured, matched; /* how many have totals, and how many on both sides */
};

static void clear_total(gpointer total)
{
    g_free(((struct total *)total)->event);
}

static void clear_verdict(gpointer pointer)
{
    struct verdict *verdict = pointer;
    g_free(verdict->subject);
    g_free(verdict->event);
    g_free(verdict->limit);
    g_free(verdict->text);
    g_free(verdict->scope);
    g_free(verdict->function);
}

static void clear_standing(gpointer pointer)
{
    struct standing *standing = pointer;
    g_free(standing->problem);
    g_array_unref(standing->totals);
    g_array_unref(standing->verdicts);
    cause_free(standing->cause);
}

struct metric total_metric(const struct total *total)
{
    return (struct metric){.name = total->event, .is_bytes = total->is_bytes, .per = total->per};
}

bool standing_has_failed(const struct standing *standing)
{
    return standing->is_above || standing->state == STANDING_BROKEN || standing->state == STANDING_UNREADABLE;
}

static void add_total(struct standing *standing, const struct metric *metric, struct change change)
{
    struct total total = {g_strdup(metric->name), metric->is_bytes, metric->per, change};
    g_array_append_val(standing->totals, total);
}

static void add_notes(struct survey *survey, const char *name, GPtrArray *notes)
{
    for (guint i = 0; i < notes->len; i++) {
        GPtrArray *names = g_hash_table_lookup(survey->subjects, notes->pdata[i]);
        if (!names) {
            char *sentence = g_strdup(notes->pdata[i]);
            g_ptr_array_add(survey->sentences, sentence);
            g_hash_table_insert(survey->subjects, sentence, names = g_ptr_array_new());
        }
        g_ptr_array_add(names, (char *)name);
    }
    g_ptr_array_unref(notes);
}

/* A pattern is unmatched only if it matches nothing in any benchmark. */
static void narrow_unmatched_patterns(struct survey *survey, const struct report *report)
{
    g_autoptr(GPtrArray) unmatched = report_unmatched_patterns(report);
    if (!survey->unmatched)
        survey->unmatched = g_ptr_array_ref(unmatched);
    for (guint i = survey->unmatched->len; i-- > 0;)
        if (!g_ptr_array_find_with_equal_func(unmatched, survey->unmatched->pdata[i], g_str_equal, NULL))
            g_ptr_array_remove_index(survey->unmatched, i);
}

static bool measure_side(struct survey *survey, struct standing *standing, struct report *report,
                         GError **error)
{
    g_autoptr(GPtrArray) metrics = report_summable_metrics(report, report->options->show, error);
    for (guint i = 0; metrics && i < metrics->len; i++) {
        uint64_t value = metric_value(metrics->pdata[i], report->analysis->totals);
        add_total(standing, metrics->pdata[i],
                  standing->has_side[DIFF_NEW] ? (struct change){0, value} : (struct change){value, 0});
    }
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    if (metrics)
        caveats_add(notes, "", report, metrics->pdata[0]);
    add_notes(survey, standing->name, notes);
    return metrics;
}

/* The report shows only the verdicts that failed, so one that passed on little of a run needs a note. A timed
 * loop is meant to be little of its run, and has that note only under a filter. */
static bool judges_almost_nothing(const struct standing *standing, const struct report *report)
{
    const struct options *options = report->options;
    return standing->verdicts->len && gates_judge_almost_nothing(report) &&
           (!standing->iterations || options->focus || options->exclude || options->thread);
}

static void take_changes(struct survey *survey, struct standing *standing, const struct changes *changes)
{
    for (guint i = 0; i < changes->totals->len; i++) {
        add_total(standing, changes->totals->pdata[i], changes_total(changes, changes->totals->pdata[i]));
        if (changes->totals->pdata[i] == changes->metric)
            standing->cause_total = i;
    }
    for (guint i = 0; i < changes->gates->len; i++) {
        const struct gate *gate = &g_array_index(changes->gates, struct gate, i);
        struct verdict verdict = {.subject = g_strdup(gate->name),
                                  .event = g_strdup(gate->metric->name),
                                  .limit = g_strdup(gate->limit),
                                  .text = changes_verdict(gate),
                                  .scope = g_strdup(gate->scope),
                                  .function = g_strdup(gate->function),
                                  .figure = gate->figure,
                                  .change = {gate->old, gate->new},
                                  .failed = gate->failed};
        g_array_append_val(standing->verdicts, verdict);
        standing->is_above |= gate->failed;
    }
    if (standing->is_above)
        standing->cause = cause_find(changes, survey->width);
    GPtrArray *notes = changes_notes(changes, false);
    if (judges_almost_nothing(standing, changes->report))
        g_ptr_array_add(
            notes, g_strdup_printf("%s almost nothing of the run; --benchmark shows how little.",
                                   changes->report->options->focus ? "The focus keeps" : "The gate judged"));
    if (standing->cause && standing->cause->may_be_folder)
        g_ptr_array_add(
            notes,
            g_strdup("The two sides were built in folders whose names differ in length. That "
                     "changes the cost of a program that prints or copies __FILE__, as test "
                     "frameworks do. ctrace_bench --against builds both at one path. Or compile each with "
                     "-fmacro-prefix-map=ITS_FOLDER=."));
    add_notes(survey, standing->name, notes);
    survey->matched++;
}

static bool has_gate(const GArray *gates, const char *limit)
{
    for (guint i = 0; gates && i < gates->len; i++)
        if (strcmp(g_array_index(gates, struct gate, i).option, limit) == 0)
            return true;
    return false;
}

/* Keeps track of the limits on single calls, which do not judge a benchmark that lacks their function. The
 * changes have no gates if that is so for all of its limits. */
static void survey_limits(struct survey *survey, const struct standing *standing,
                          const struct changes *changes)
{
    g_autofree char **limits = own_limits_merge(changes->report, changes->metric);
    GPtrArray *notes = g_ptr_array_new_with_free_func(g_free);
    for (char **limit = limits; *limit; limit++) {
        if (!call_limits_are_meant(*limit))
            continue;
        bool has_judged = has_gate(changes->gates, *limit);
        if (has_judged || !g_hash_table_contains(survey->limits, *limit))
            g_hash_table_insert(survey->limits, *limit, GINT_TO_POINTER(has_judged));
        if (!has_judged && changes->gates)
            g_ptr_array_add(notes, g_strdup_printf("The limit %s matches no function that ran.", *limit));
    }
    add_notes(survey, standing->name, notes);
}

static bool compare_sides(struct survey *survey, struct standing *standing, struct report *report,
                          GError **error)
{
    struct changes changes;
    bool is_found = changes_find(&changes, report, UINT32_MAX, error);
    if (is_found || g_error_matches(*error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH))
        survey_limits(survey, standing, &changes);
    if (is_found)
        take_changes(survey, standing, &changes);
    changes_clear(&changes);
    return is_found;
}

static bool lacks_match(const struct options *options, const struct suite_entry *entry)
{
    if (!entry)
        return true;
    struct options own = folders_options_for(options, NULL, entry);
    g_autoptr(GError) error = NULL;
    report_free(report_load(&own, own.files, &error));
    folders_clear_options(&own);
    return g_error_matches(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH);
}

/* Either entry may be NULL. */
static void measure(struct survey *survey, struct standing *standing, const struct suite_entry *old,
                    const struct suite_entry *new)
{
    const struct options *options = survey->standings->options;
    standing->has_side[DIFF_OLD] = old;
    standing->has_side[DIFF_NEW] = new;
    standing->iterations = (new ? new : old)->iterations;
    survey->standings->has_iterations |= standing->iterations != 0;

    g_autoptr(GError) error = NULL;
    struct options own = folders_options_for(options, old, new);
    struct report *report = own.diff ? report_load_pair(&own, &error) : report_load(&own, own.files, &error);
    if (report && (own.diff ? compare_sides : measure_side)(survey, standing, report, &error)) {
        narrow_unmatched_patterns(survey, report);
        survey->measured++;
    } else {
        /* A function that only one side has may have been renamed or inlined, and must not pass unseen. If
         * the report has loaded, the error is a limit's, and is about both sides already. */
        bool is_unmatched = g_error_matches(error, PROFILE_ERROR, PROFILE_ERROR_NO_MATCH) &&
                            (report || (lacks_match(options, old) && lacks_match(options, new)));
        standing->state = is_unmatched ? STANDING_UNMATCHED : STANDING_UNREADABLE;
        g_free(standing->problem);
        standing->problem = g_strconcat("has no result: ", error->message, NULL);
        if (!survey->first_failure)
            survey->first_failure = g_steal_pointer(&error);
    }
    report_free(report);
    folders_clear_options(&own);
}

static void add_standing(struct survey *survey, const struct suite_entry *old, const struct suite_entry *new)
{
    struct standings *standings = survey->standings;
    struct standing standing = {.name = (new ? new : old)->name,
                                .state = STANDING_MEASURED,
                                .totals = g_array_new(false, false, sizeof(struct total)),
                                .verdicts = g_array_new(false, false, sizeof(struct verdict))};
    g_array_set_clear_func(standing.totals, clear_total);
    g_array_set_clear_func(standing.verdicts, clear_verdict);
    if (new != NULL &&new->failure) {
        standing.state = STANDING_BROKEN;
        standing.problem = g_strdup(new->failure);
    } else if (!new) {
        standing.state = STANDING_GONE;
    } else if (old && old->failure) {
        standing.state = STANDING_REPAIRED;
        standing.problem = g_strconcat(old->failure, " in the old run", NULL);
    } else if (!old && standings->options->diff) {
        standing.state = STANDING_NEW;
    }
    standings->is_gated |= standings->options->diff && new != NULL &&new->limits->len;
    if (standing.state != STANDING_BROKEN && (new || old->profile))
        measure(survey, &standing, old && old->profile ? old : NULL, new);
    g_array_append_val(standings->rows, standing);
}

/* As a share of the old total. */
static double growth_of(const struct standing *standing)
{
    if (standing->state != STANDING_MEASURED)
        return 0;
    struct change change = g_array_index(standing->totals, struct total, standing->cause_total).change;
    if (change.new == change.old)
        return 0;
    return change.old ? (double)(((long double)change.new - change.old) / change.old) : INFINITY;
}

static gint compare_standings(gconstpointer left, gconstpointer right)
{
    const struct standing *first = left, *second = right;
    if (first->state != second->state)
        return (int)first->state - (int)second->state;
    if (first->is_above != second->is_above)
        return second->is_above - first->is_above;
    return (growth_of(first) < growth_of(second)) - (growth_of(first) > growth_of(second));
}

/* "shards 1, 2 of 4", or NULL for a whole suite. */
static char *describe_shards(const struct suite *suite)
{
    if (!suite || suite->shards->len == suite->shard_count)
        return NULL;
    GString *text = g_string_new(suite->shards->len > 1 ? "shards" : "shard");
    for (guint i = 0; i < suite->shards->len; i++)
        g_string_append_printf(text, "%s %u", i ? "," : "", g_array_index(suite->shards, uint32_t, i));
    g_string_append_printf(text, " of %u", suite->shard_count);
    return g_string_free(text, false);
}

/* The benchmarks of a missing shard would look as if they were gone, and so pass. */
static bool check_shards(struct standings *standings, const struct folders *folders, GError **error)
{
    g_autofree char *old = describe_shards(folders->sides[DIFF_OLD]),
                    *new = describe_shards(folders->sides[DIFF_NEW]);
    if (standings->options->diff && g_strcmp0(old, new) != 0)
        return !report_fail(error, "a shard is missing: the old side has %s, and the new one %s",
                            old ? old : "all benchmarks", new ? new : "all benchmarks");
    if (new)
        g_ptr_array_add(standings->notes, g_strdup_printf("This is only %s.", new));
    return true;
}

static void word_notes(const struct survey *survey)
{
    GPtrArray *notes = survey->standings->notes;
    for (guint i = 0; i < MIN(survey->sentences->len, MOST_NOTES); i++) {
        const GPtrArray *names = g_hash_table_lookup(survey->subjects, survey->sentences->pdata[i]);
        GString *note = g_string_new(NULL);
        for (guint name = 0; name < MIN(names->len, MOST_NAMED) && names->len < MAX(survey->measured, 2);
             name++)
            g_string_append_printf(note, "%s%s", name ? ", " : "", (char *)names->pdata[name]);
        if (note->len && names->len > MOST_NAMED)
            g_string_append_printf(note, " and %u more", names->len - MOST_NAMED);
        g_string_append_printf(note, "%s%s", note->len ? ": " : "", (char *)survey->sentences->pdata[i]);
        g_ptr_array_add(notes, g_string_free(note, false));
    }
    if (survey->sentences->len > MOST_NOTES)
        g_ptr_array_add(notes, g_strdup_printf("There are %u more notes; --benchmark shows those of one.",
                                               survey->sentences->len - MOST_NOTES));
}

/* A limit that judges no benchmark at all is most likely misspelt, or its function has been renamed. */
static bool check_limits(const struct survey *survey, GError **error)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, survey->limits);
    for (void *limit, *has_judged; g_hash_table_iter_next(&iterator, &limit, &has_judged);)
        if (!has_judged)
            return !report_fail(error,
                                "the limit %s has judged no benchmark: name a function that ran on both "
                                "sides, and record with --trace-calls",
                                (char *)limit);
    return true;
}

static bool conclude(struct survey *survey, const struct folders *folders, GError **error)
{
    struct standings *standings = survey->standings;
    /* If nothing could be measured, the fault is most likely in the options. */
    if (!(standings->options->diff ? survey->matched : survey->measured) && survey->first_failure) {
        g_propagate_error(error, g_steal_pointer(&survey->first_failure));
        return false;
    }
    for (guint i = 0; survey->unmatched && i < survey->unmatched->len; i++)
        report_warn("%s", (char *)survey->unmatched->pdata[i]);
    word_notes(survey);
    for (guint i = 0; i < standings->rows->len; i++) {
        const struct standing *standing = standings_row(standings, i);
        if (standing->state == STANDING_UNREADABLE ||
            (standing->state == STANDING_BROKEN && standings->is_gated))
            standings->status = STATUS_INCOMPLETE;
        else if (standing->is_above && standings->status == STATUS_OK)
            standings->status = STATUS_GATE_FAILED;
    }
    /* One shard of a small suite may well have nothing to compare. */
    const struct suite *new = folders->sides[DIFF_NEW];
    if (standings->is_gated && standings->status == STATUS_OK && new->shards->len == new->shard_count) {
        if (!survey->matched)
            return !report_fail(error, "there is nothing to judge: no benchmark has a result on both sides");
        if (!check_limits(survey, error))
            return false;
    }
    if (standings->options->diff)
        g_array_sort(standings->rows, compare_standings);
    return true;
}

bool standings_find(struct standings *standings, const struct folders *folders, const struct options *options,
                    size_t width, GError **error)
{
    *standings = (struct standings){options, g_array_new(false, false, sizeof(struct standing)),
                                    g_ptr_array_new_with_free_func(g_free), .is_gated = options->fail_above};
    g_array_set_clear_func(standings->rows, clear_standing);
    if (!check_shards(standings, folders, error))
        return false;
    g_autoptr(GPtrArray) sentences = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GHashTable) subjects =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) limits = g_hash_table_new(g_str_hash, g_str_equal);
    struct survey survey = {standings, width, sentences, .subjects = subjects, .limits = limits};
    const struct suite *old = folders->sides[DIFF_OLD], *new = folders->sides[DIFF_NEW];
    for (guint i = 0; i < new->entries->len; i++) {
        const struct suite_entry *entry = new->entries->pdata[i];
        add_standing(&survey, old ? suite_find(old, entry->name) : NULL, entry);
    }
    for (guint i = 0; old && i < old->entries->len; i++)
        if (!suite_find(new, ((struct suite_entry *)old->entries->pdata[i])->name))
            add_standing(&survey, old->entries->pdata[i], NULL);
    bool is_concluded = conclude(&survey, folders, error);
    g_clear_pointer(&survey.unmatched, g_ptr_array_unref);
    g_clear_error(&survey.first_failure);
    return is_concluded;
}

void standings_clear(struct standings *standings)
{
    g_array_unref(standings->rows);
    g_ptr_array_unref(standings->notes);
}
