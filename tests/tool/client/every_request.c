/* Valid as C99 and C++11. Makes each request as an expression, and some as statements. */
#include <ctrace.h>

#if __STDC_HOSTED__
#include <stdio.h>
#endif

static int absent, made;

static void note(long result)
{
    made++;
    absent += result == CTRACE_ERROR_ABSENT;
}

int main(void)
{
    const char *name = "some-name";
    char code[4] = "";
    CtraceFrame frames[2] = {{0, 0, 0, 0, 0}, {0, 0, 0, 0, 0}};
    CtraceSymbol symbol;
    CtraceActiveOffset offset;
    CTRACE_LABEL_SCOPE(name);
    CTRACE_LABEL_SCOPE("inner");
    CTRACE_PAUSE_SCOPE();
    CTRACE_LABEL_PUSH(name);
    CTRACE_LABEL_POP();
    CTRACE_MARK(name, 0);

    note(CTRACE_LABEL_PUSH(name));
    note(CTRACE_LABEL_PUSH_LINE(name, __FILE__, __LINE__));
    note(CTRACE_LABEL_PUSH_AT(&symbol, name, 0, 0));
    note(CTRACE_LABEL_RESUME_AT(&symbol, code, 0, 0));
    note(CTRACE_LABEL_POP());
    note(CTRACE_MARK(name, code));
    note(CTRACE_THREAD_SLEEP());
    note(CTRACE_THREAD_WAKE());
    note(CTRACE_GET_CALL_TRACE(frames, 2, CTRACE_TRACE_CURRENT));
    note(CTRACE_GET_CALL_TRACE(0, 0, CTRACE_TRACE_INTERRUPTED));
    note(CTRACE_DESCRIBE_FRAME(&frames[0], &symbol, 1));
    note(CTRACE_NAME_CODE(code, sizeof code, name));
    note(CTRACE_FORGET_CODE(code, sizeof code));
    note(CTRACE_PAUSE_THREADS());
    note(CTRACE_GET_ACTIVE_OFFSETS(note, &offset, 1));
    note(CTRACE_GET_ACTIVE_OFFSETS(&note, 0, 0));
    note(CTRACE_REPLACE_RETURNS(note, 0, note, 0));
    note(CTRACE_RESUME_THREADS());
    note(CTRACE_BENCHMARK_BEGIN(name));
    note(CTRACE_BENCHMARK_END(1));
    note(CTRACE_POOL_CHUNK(code));
    note(CTRACE_POOL_ALLOC(&symbol, code, sizeof code));
    note(CTRACE_POOL_FREE(&symbol, code));
    note(CTRACE_POOL_FREE_ALL(&symbol));
#if __STDC_HOSTED__
    printf("%d of %d absent, cost %lu\n", absent, made, (unsigned long)CTRACE_GET_COST());
#endif
    return 0;
}
