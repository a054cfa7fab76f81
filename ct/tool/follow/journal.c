#include "tool/follow/journal.h"

#include "tool/run/state.h"

Journal journal;
static const JournalReader *only_reader;
static uint64_t entries_read;

static void drain(void)
{
    uint64_t now = recorder.clock;
    const JournalEntry *end = journal.next;
    journal.next = journal.entries;
    entries_read += end - journal.entries;
    for (const JournalEntry *entry = journal.entries; entry < end; entry++)
        only_reader->glance(entry);
    for (const JournalEntry *entry = journal.entries; entry < end; entry++) {
        recorder.clock = entry->clock;
        only_reader->read(entry);
    }
    recorder.clock = now;
}

void journal_start(const JournalReader *reader)
{
    REQUIRE(!only_reader);
    if (recorder.drain) /* the recorder has one such hook, and the simulators use it */
        return;
    only_reader = reader;
    journal.next = journal.entries;
    recorder_set_drain(&recorder, drain);
}

void journal_include(Function *function, Journaling what)
{
    REQUIRE(function->watched);
    function->journaling = only_reader ? what : JOURNAL_NOTHING;
}

uint64_t journal_entries_read(void)
{
    return entries_read;
}
