/* Every part states the clock at its start and its end, and the clock counts every instrumented instruction.
 * So a gap between two parts is a missing part or was zeroed, and what a part's clock has beyond its cost was
 * not collected. */
#include "annotate/html/gaps.h"

#include "annotate/report/coverage.h"
#include "annotate/text/text.h"
#include "profile/analysis/processes.h"
#include "profile/facts.h"

enum { MOST_NAMED_GAPS = 8 };

struct gaps {
    GString *missing; /* "2, 5 to 7" */
    uint32_t missing_gaps, missing_parts;
    uint64_t zeroed, uncollected; /* instructions */
    bool may_be_forked;           /* some of `zeroed` came before a first part, and may be a parent's */
    bool is_by_thread;
};

static void add_missing(struct gaps *gaps, uint32_t first, uint32_t last)
{
    gaps->missing_parts += last - first + 1;
    if (gaps->missing_gaps++ == MOST_NAMED_GAPS)
        g_string_append(gaps->missing, " and others");
    if (gaps->missing_gaps > MOST_NAMED_GAPS)
        return;
    g_string_append_printf(gaps->missing, "%s%u", gaps->missing->len ? ", " : "", first);
    if (last > first)
        g_string_append_printf(gaps->missing, " to %u", last);
}

/* A forked child's clock goes on from its parent's. */
static bool has_parent(const GArray *periods, const struct period *child)
{
    for (guint i = 0; i < periods->len; i++) {
        const struct period *other = &g_array_index(periods, struct period, i);
        if (other->process != child->process && other->begin < child->begin && child->begin <= other->end)
            return true;
    }
    return false;
}

/* The parts before a profile's first one are a caveat of every report, and so are not looked for here. */
static void find_gaps(struct gaps *gaps, const struct profile *profile)
{
    g_autoptr(GArray) periods = processes_periods(profile);
    g_autoptr(GPtrArray) endings = facts_values(profile, FACT_ENDING);
    const struct period *all = (const struct period *)periods->data;
    for (const struct period *period = all; period < all + periods->len; period++) {
        const struct period *before =
            period > all && period[-1].process == period->process ? period - 1 : NULL;
        if (before && period->number > before->number + 1) {
            add_missing(gaps, before->number + 1, period->number - 1);
        } else if (before) {
            gaps->zeroed += period->begin - MIN(period->begin, before->end);
        } else if (period->number == 1 && period->begin && !has_parent(periods, period)) {
            gaps->zeroed += period->begin;
            gaps->may_be_forked |= !endings->len;
        }
        uint64_t ran = period->end - period->begin;
        gaps->uncollected += ran - MIN(ran, period->cost);
        gaps->is_by_thread |= period->is_by_thread && ran > period->cost;
    }
}

void html_note_gaps(struct page *page, const struct profile *profile, const char *lead)
{
    g_autoptr(GString) missing = g_string_new(NULL);
    struct gaps gaps = {.missing = missing};
    find_gaps(&gaps, profile);
    bool is_plural = gaps.missing_parts > 1;
    if (gaps.missing_parts)
        page_note(page, "%sPart%s %s of the run %s missing here.", lead, is_plural ? "s" : "", missing->str,
                  is_plural ? "are" : "is");
    if (profile->has_paths && !page->options->part && !coverage_has_end(profile))
        page_note(page, "%sThe run went on after the last part that is here.", lead);

    g_autofree char *zeroed = text_counted(gaps.zeroed, "instruction"),
                    *uncollected = text_counted(gaps.uncollected, "instruction");
    if (gaps.zeroed)
        page_note(page, "%sThe costs leave out %s that ran before they were zeroed%s.", lead, zeroed,
                  gaps.may_be_forked ? ", or before the process was forked" : "");
    if (gaps.uncollected && profile_find_event(profile, "Ir") == 0)
        page_note(
            page,
            "%sThe costs leave out %s that ran while collection was off, as it is outside --collect-in%s.",
            lead, uncollected, gaps.is_by_thread ? ", or in threads whose files are not here" : "");
    if (profile_note(profile, NOTE_UNINSTRUMENTED))
        page_note(page, "%sInstrumentation was off for some of the run, and nothing was counted then.", lead);
}
