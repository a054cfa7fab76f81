#include "scenario.h"

#include <sys/time.h>

static CtraceSymbol symbols[4];

/* The names of the frames, innermost first, up to `last`. */
static const char *names(const CtraceFrame *frames, long depth, const char *last)
{
    static char text[4096];
    *text = '\0';
    for (long i = 0; i < depth; i++) {
        EXPECT(CTRACE_DESCRIBE_FRAME(&frames[i], symbols, 1), 1);
        strcat(strcat(text, i ? " " : ""), symbols->function);
        if (strcmp(symbols->function, last) == 0)
            break;
    }
    return text;
}

static CtraceFrame frames[64];
static long depth;
static void *return_address;
static int inner_line, outer_line;

KEEP void innermost(void)
{
    depth = CTRACE_GET_CALL_TRACE(frames, COUNT(frames), CTRACE_TRACE_CURRENT);
    EXPECT(CTRACE_GET_CALL_TRACE(NULL, 0, CTRACE_TRACE_CURRENT), depth);
    return_address = __builtin_return_address(0);
}

KEEP void jumper(void)
{
    innermost();
}

static inline __attribute__((always_inline)) void inlined(void)
{
    inner_line = __LINE__, jumper();
    NO_TAIL_CALL();
}

KEEP void exact(void)
{
    CTRACE_LABEL_PUSH_LINE("label", "a <b> & c.txt", 42);
    outer_line = __LINE__, inlined();
    EXPECT_TEXT(names(frames, depth, "main"), "innermost jumper label exact main");
    EXPECT(frames[0].kind, CTRACE_FRAME_RUNNING);
    EXPECT(frames[0].entry, innermost);
    EXPECT(frames[1].kind, CTRACE_FRAME_TAIL_CALLER);
    EXPECT(frames[1].address, jumper);
    EXPECT(frames[2].kind, CTRACE_FRAME_LABEL);
    EXPECT(frames[3].kind, CTRACE_FRAME_CALLING);
    EXPECT(frames[3].entry, exact);
    EXPECT(frames[3].address, return_address);
    EXPECT(frames[4].address, __builtin_return_address(0));

    EXPECT(CTRACE_DESCRIBE_FRAME(&frames[2], symbols, COUNT(symbols)), 1);
    EXPECT_TEXT(symbols[0].file, "a <b> & c.txt");
    EXPECT(symbols[0].line, 42);
    EXPECT(CTRACE_DESCRIBE_FRAME(&frames[3], symbols, COUNT(symbols)), 2);
    EXPECT_TEXT(symbols[0].function, "inlined");
    EXPECT_TEXT(symbols[0].file, __FILE__);
    EXPECT(symbols[0].line, inner_line);
    EXPECT_TEXT(symbols[1].function, "exact");
    EXPECT_TEXT(symbols[1].file, __FILE__);
    EXPECT(symbols[1].line, outer_line);

    CtraceFrame few[3] = {[2].id = 12345};
    EXPECT(CTRACE_GET_CALL_TRACE(few, 2, CTRACE_TRACE_CURRENT), 2);
    EXPECT(few[2].id, 12345);
}

/* Valgrind has not yet mapped the far end of this buffer. */
KEEP void untouched(void)
{
    CtraceFrame *buffer = __builtin_alloca(20000 * sizeof *buffer);
    EXPECT(CTRACE_GET_CALL_TRACE(buffer, 20000, CTRACE_TRACE_CURRENT) > 2, 1);
    EXPECT(buffer[0].entry, untouched);
}

static sigjmp_buf after_fault;

KEEP void on_fault(int signal)
{
    (void)signal;
    depth = CTRACE_GET_CALL_TRACE(frames, COUNT(frames), CTRACE_TRACE_CURRENT);
    EXPECT_TEXT(names(frames, depth, ""), "on_fault <signal SIGSEGV>");
    EXPECT(frames[1].kind, CTRACE_FRAME_ROOT);
    depth = CTRACE_GET_CALL_TRACE(frames, COUNT(frames), CTRACE_TRACE_INTERRUPTED);
    siglongjmp(after_fault, 1);
}

KEEP void store(int *place)
{
    *place = 1;
}

KEEP void fault(void)
{
    signal(SIGSEGV, on_fault);
    if (!sigsetjmp(after_fault, 1))
        store(BAD);
    EXPECT_TEXT(names(frames, depth, "main"), "store fault main");
    EXPECT(frames[0].address - (uintptr_t)store < 8, 1);
}

KEEP void refused(void)
{
    static const CtraceFrame constant[4] = {{.id = UINT32_MAX}};
    EXPECT(CTRACE_GET_CALL_TRACE(frames, 4, CTRACE_TRACE_INTERRUPTED), CTRACE_ERROR_NO_HANDLER);
    EXPECT(CTRACE_GET_CALL_TRACE(BAD, 4, CTRACE_TRACE_CURRENT), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_GET_CALL_TRACE((CtraceFrame *)constant, 4, CTRACE_TRACE_CURRENT), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_GET_CALL_TRACE(frames, INTPTR_MAX, CTRACE_TRACE_CURRENT), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_GET_CALL_TRACE(frames, -1, CTRACE_TRACE_CURRENT), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_GET_CALL_TRACE(frames, 4, 7), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_DESCRIBE_FRAME(BAD, symbols, 1), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_DESCRIBE_FRAME(constant, symbols, 1), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_DESCRIBE_FRAME(frames, BAD, 1), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_DESCRIBE_FRAME(frames, symbols, 0), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_DESCRIBE_FRAME((CtraceFrame *)end_of_file(), symbols, 1), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_GET_CALL_TRACE((CtraceFrame *)end_of_file() - 1, 4, CTRACE_TRACE_CURRENT),
           CTRACE_ERROR_POINTER);

#ifdef __x86_64__
    /* The request is made with the stack pointer in another block of memory. */
    static uintptr_t other_stack[1024], *volatile other = &other_stack[512];
    uintptr_t words[6] = {CTRACE_REQUEST_GET_CALL_TRACE, (uintptr_t)frames, 4, CTRACE_TRACE_CURRENT};
    long result = 0;
    __asm__ volatile("mov %%rsp, %%r12; mov %2, %%rsp\n"
                     "rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi; xchg %%rbx, %%rbx\n"
                     "mov %%r12, %%rsp"
                     : "+d"(result)
                     : "a"(words), "m"(other)
                     : "r12", "cc", "memory");
    EXPECT(result, CTRACE_ERROR_SWITCHING);
#endif
    CALLGRIND_STOP_INSTRUMENTATION;
    EXPECT(CTRACE_GET_CALL_TRACE(frames, 4, CTRACE_TRACE_CURRENT), CTRACE_ERROR_OFF);
}

enum { WORKERS = 4, SAMPLES = 100 };

static __thread int level; /* how deep this thread's `allocate` is, where that is settled */
static int samples, in_allocator;

KEEP void allocate(int more, int total)
{
    if (more) {
        allocate(more - 1, total);
    } else {
        CTRACE_LABEL_SCOPE("churn");
        __atomic_store_n(&level, total, __ATOMIC_SEQ_CST);
        void *volatile blocks[50];
        for (int i = 0; i < COUNT(blocks); i++)
            blocks[i] = malloc(2000 + 64 * i);
        for (int i = 0; i < COUNT(blocks); i++)
            free(blocks[i]);
        __atomic_store_n(&level, 0, __ATOMIC_SEQ_CST);
    }
    NO_TAIL_CALL();
}

KEEP void *worker(void *unused)
{
    for (int round = 0; __atomic_load_n(&samples, __ATOMIC_SEQ_CST) < SAMPLES; round++)
        allocate(round % 9, round % 9 + 1);
    return unused;
}

static void on_profile(int signal, siginfo_t *info, void *context)
{
    (void)signal, (void)info, (void)context;
    CtraceFrame trace[64];
    long count = CTRACE_GET_CALL_TRACE(trace, COUNT(trace), CTRACE_TRACE_INTERRUPTED), label = 0;
    if (!level)
        return;
    EXPECT(count > level + 1, 1);
    while (label < count && trace[label].kind != CTRACE_FRAME_LABEL)
        label++;
    for (int i = 1; i <= level; i++)
        EXPECT(trace[label + i].entry, allocate);
    EXPECT(trace[label + level + 1].entry, worker);
#ifdef __x86_64__
    if (trace[0].kind == CTRACE_FRAME_RUNNING)
        EXPECT(trace[0].address, ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP]);
#endif
    if (label > 0 &&
        (trace[label - 1].entry == (uintptr_t)malloc || trace[label - 1].entry == (uintptr_t)free))
        __atomic_fetch_add(&in_allocator, 1, __ATOMIC_SEQ_CST);
    __atomic_fetch_add(&samples, 1, __ATOMIC_SEQ_CST);
}

KEEP void sampled(void)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_sigaction = on_profile, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    pthread_t threads[WORKERS];
    for (int i = 0; i < WORKERS; i++)
        threads[i] = start_thread(worker, NULL);
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGPROF);
    pthread_sigmask(SIG_BLOCK, &only, NULL);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
    for (int i = 0; i < WORKERS; i++)
        pthread_join(threads[i], NULL);
    EXPECT(in_allocator > SAMPLES / 2, 1);
}

int main(int argc, char **argv)
{
    SCENARIO(exact);
    SCENARIO(untouched);
    SCENARIO(fault);
    SCENARIO(refused);
    SCENARIO(sampled);
    puts("done");
    return 0;
}
