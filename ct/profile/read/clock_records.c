#include "profile/read/clock_records.h"

#include "profile/heap.h"

void clock_records_read_mark(struct scanner *scanner, struct profile *profile)
{
    struct mark *mark = rows_add(&profile->marks);
    mark->clock = scanner_number(scanner);
    mark->thread = scanner_small_number(scanner);
    mark->context = scanner_optional_id(scanner, &profile->contexts, "context");
    mark->name = profile_text(profile, scanner_text(scanner, false));
    mark->payload = profile_text(profile, scanner_text(scanner, true));
    mark->input = 1;
}

static uint8_t read_stack_kind(struct scanner *scanner)
{
    uint64_t kind = scanner_number(scanner);
    return kind <= STACK_HANDLER ? kind : scanner_bad_id(scanner, kind, "kind of stack");
}

void clock_records_read_mark_stack(struct scanner *scanner, struct profile *profile)
{
    const struct rows *marks = &profile->marks;
    if (marks->end == 1) {
        scanner_fail(scanner, "a mark-stack record comes before any mark");
        return;
    }
    struct mark *mark = rows_at(marks, marks->end - 1);
    mark->stack = scanner_number(scanner);
    mark->stack_kind = read_stack_kind(scanner);
}

void clock_records_read_timeline(struct scanner *scanner, struct profile *profile)
{
    profile->has_timeline = true;
    profile->timeline_threshold = scanner_number(scanner);
}

static struct interval *read_interval(struct scanner *scanner, struct profile *profile,
                                      enum interval_kind kind)
{
    struct interval *interval = rows_add(&profile->intervals);
    *interval = (struct interval){.input = 1, .kind = kind, .thread = scanner_small_number(scanner)};
    interval->stack = scanner_number(scanner);
    interval->stack_kind = read_stack_kind(scanner);
    interval->begin = scanner_number(scanner);
    interval->length = scanner_number(scanner);
    if (interval->length > UINT64_MAX - interval->begin)
        scanner_fail(scanner, "the clock does not fit 64 bits");
    return interval;
}

void clock_records_read_span(struct scanner *scanner, struct profile *profile)
{
    struct interval *span = read_interval(scanner, profile, INTERVAL_CALL);
    span->function = scanner_id(scanner, &profile->functions, "function");
    span->flags = scanner_number(scanner) & (SPAN_BEGAN_EARLIER | SPAN_STILL_OPEN);
}

void clock_records_read_turn(struct scanner *scanner, struct profile *profile)
{
    read_interval(scanner, profile, INTERVAL_TURN);
}

void clock_records_read_syscall(struct scanner *scanner, struct profile *profile)
{
    struct interval *syscall = read_interval(scanner, profile, INTERVAL_SYSCALL);
    syscall->name = profile_text(profile, scanner_text(scanner, true));
}

void clock_records_read_heap(struct scanner *scanner, struct profile *profile)
{
    struct heap_dump *dump = rows_add(&profile->heap_dumps);
    uint64_t *fields[] = {&dump->pid, &dump->part, &dump->peak, &dump->peak_clock, &dump->live};
    for (size_t field = 0; field < G_N_ELEMENTS(fields); field++)
        *fields[field] = scanner_number(scanner);
    dump->flags = scanner_small_number(scanner);
}

void clock_records_read_heap_size(struct scanner *scanner, struct profile *profile)
{
    struct heap_size *size = rows_add(&profile->heap_sizes);
    size->clock = scanner_number(scanner);
    size->highest = scanner_number(scanner);
    size->last = scanner_number(scanner);
    size->dump = profile->heap_dumps.end - 1;
    if (size->dump)
        heap_dump(profile, size->dump)->has_sizes = true;
    else
        scanner_fail(scanner, "a heap-size record comes before any heap record");
}
