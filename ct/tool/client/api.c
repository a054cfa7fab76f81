#include "tool/client/api.h"

#include "tool/client/benchmark_regions.h"
#include "tool/client/call_trace.h"
#include "tool/client/code_names.h"
#include "tool/client/labels.h"
#include "tool/client/live_update.h"
#include "tool/client/markers.h"
#include "tool/client/pause.h"
#include "tool/client/pools.h"
#include "tool/follow/threads.h"
#include "tool/run/state.h"

static Word get_cost(const Request *request)
{
    if (!client_can_write(request, "the result", request->arguments[0], 1, sizeof(uint64_t)))
        return CTRACE_ERROR_POINTER;
    *(uint64_t *)request->arguments[0] = recorder.thread->executed;
    return CTRACE_OK;
}

typedef enum { ANY_TIME, NEEDS_STACK } Needs;

#define ROW(name, handle, needs)                                                                             \
    [CTRACE_REQUEST_##name - CTRACE_REQUEST_LABEL_PUSH] = {"CTRACE_" #name, handle, needs}

static const struct {
    const char *name;
    Word (*handle)(const Request *request);
    Needs needs;
} table[] = {
    ROW(LABEL_PUSH, labels_push, NEEDS_STACK),
    ROW(LABEL_PUSH_AT, labels_push_at, NEEDS_STACK),
    ROW(LABEL_RESUME_AT, labels_resume_at, NEEDS_STACK),
    ROW(LABEL_POP, labels_pop, NEEDS_STACK),
    ROW(MARK, markers_add, ANY_TIME),
    ROW(THREAD_SLEEP, labels_sleep, NEEDS_STACK),
    ROW(THREAD_WAKE, labels_wake, NEEDS_STACK),
    ROW(GET_COST, get_cost, ANY_TIME),
    ROW(GET_CALL_TRACE, call_trace_get, NEEDS_STACK),
    ROW(DESCRIBE_FRAME, call_trace_describe, ANY_TIME),
    ROW(NAME_CODE, code_names_add, ANY_TIME),
    ROW(FORGET_CODE, code_names_forget, ANY_TIME),
    ROW(PAUSE_THREADS, pause_begin, ANY_TIME),
    ROW(RESUME_THREADS, pause_end, ANY_TIME),
    ROW(GET_ACTIVE_OFFSETS, live_update_offsets, NEEDS_STACK),
    ROW(REPLACE_RETURNS, live_update_replace, NEEDS_STACK),
    ROW(BENCHMARK_BEGIN, benchmark_regions_begin, ANY_TIME),
    ROW(BENCHMARK_END, benchmark_regions_end, ANY_TIME),
    ROW(POOL_ALLOC, pools_allocate, NEEDS_STACK),
    ROW(POOL_FREE, pools_free, ANY_TIME),
    ROW(POOL_FREE_ALL, pools_free_all, ANY_TIME),
    ROW(POOL_CHUNK, pools_take_chunk, ANY_TIME),
};

bool api_handle(ThreadId tid, const UWord *arguments, UWord *result)
{
    UWord row = arguments[0] - CTRACE_REQUEST_LABEL_PUSH;
    if (row >= sizeof table / sizeof *table)
        return false;
    threads_select(tid);
    *result = table[row].needs == NEEDS_STACK && !recorder.stack
                  ? CTRACE_ERROR_OFF
                  : table[row].handle(&(Request){tid, table[row].name, arguments + 1});
    return true;
}
