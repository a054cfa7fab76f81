#include "scenario.h"

KEEP void nested(void)
{
    char name[16];
    for (int i = 0; i < 6; i++) {
        strcpy(name, i % 3 ? "GET /users" : "PUT /a b");
        EXPECT(CTRACE_LABEL_PUSH(name), CTRACE_OK);
        name[0] = 'X';
        leaf();
        {
            CTRACE_LABEL_SCOPE("inner");
            leaf();
            leaf();
        }
        EXPECT(CTRACE_LABEL_POP(), CTRACE_OK);
        leaf();
    }
}

static jmp_buf target;

KEEP void left_open(void)
{
    CTRACE_LABEL_PUSH("open");
    leaf();
    NO_TAIL_CALL();
}

KEEP void jumps_out(void)
{
    CTRACE_LABEL_PUSH("jumped");
    leaf();
    longjmp(target, 1);
}

KEEP void calls_last(void)
{
    CTRACE_LABEL_PUSH("tail");
    leaf();
}

KEEP void unwound(void)
{
    CTRACE_LABEL_PUSH("outer");
    for (volatile int i = 0; i < 3; i++) {
        left_open();
        calls_last();
        if (!setjmp(target))
            jumps_out();
        leaf();
    }
    EXPECT(CTRACE_LABEL_POP(), CTRACE_OK);
    leaf();
    NO_TAIL_CALL();
}

static ucontext_t scheduler, task;

KEEP void task_body(void)
{
    CTRACE_LABEL_SCOPE("task");
    for (int i = 0; i < 2; i++) {
        leaf();
        swapcontext(&task, &scheduler);
    }
    leaf();
}

KEEP void *resume_task(void *unused)
{
    CTRACE_LABEL_SCOPE("scheduler");
    swapcontext(&scheduler, &task);
    leaf();
    return unused;
}

KEEP void on_signal(int signal)
{
    (void)signal;
    CTRACE_LABEL_SCOPE("handling");
    leaf();
}

KEEP void stacks(void)
{
    make_coroutine(&task, task_body, &scheduler);
    resume_task(NULL);
    pthread_join(start_thread(resume_task, NULL), NULL);
    resume_task(NULL);
    signal(SIGUSR1, on_signal);
    CTRACE_LABEL_SCOPE("raising");
    raise(SIGUSR1);
    leaf();
}

KEEP void hook(void *frame, const char *name)
{
    EXPECT(name ? CTRACE_LABEL_PUSH_AT(frame, name, "script.txt", 7) : CTRACE_LABEL_POP(), CTRACE_OK);
}

KEEP void call_hook(void *frame, const char *name)
{
    hook(frame, name);
    NO_TAIL_CALL();
}

KEEP void interpret(int depth)
{
    char here;
    call_hook(&here, "f");
    call_hook(&here, "g");
    leaf();
    if (depth)
        interpret(depth - 1);
    call_hook(&here, NULL);
    leaf();
    EXPECT(CTRACE_LABEL_RESUME_AT(&here, "resumed", NULL, 0), CTRACE_OK);
    leaf();
    NO_TAIL_CALL();
}

KEEP void interpreter(void)
{
    interpret(1);
    interpret(1);
    leaf();
    NO_TAIL_CALL();
}

KEEP void deep(void)
{
    char here;
    for (int i = 0; i < 5000; i++)
        call_hook(&here, i % 2 ? "odd" : "even");
    for (int i = 0; i < 5000; i++) {
        leaf();
        call_hook(&here, NULL);
    }
    leaf();
    NO_TAIL_CALL();
}

KEEP void many(void)
{
    char name[16];
    for (int i = 0; i < CTRACE_MAX_LABELS + 1000; i++) {
        sprintf(name, "label %d", i);
        CTRACE_LABEL_SCOPE(name);
    }
    CTRACE_LABEL_SCOPE("label 0");
}

KEEP void never_popped(void)
{
    long pushed = 0;
    while (CTRACE_LABEL_PUSH("again") == CTRACE_OK)
        pushed++;
    EXPECT(CTRACE_LABEL_PUSH("again"), CTRACE_ERROR_LIMIT);
    EXPECT(pushed > CTRACE_MAX_DEPTH - 10 && pushed < CTRACE_MAX_DEPTH, 1);
}

KEEP void misuse(void)
{
    static char elsewhere;
    char *page = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    mprotect(page + 4096, 4096, PROT_NONE);
    memset(page, 'x', 4096);
    for (int i = 0; i < 100; i++)
        EXPECT(CTRACE_LABEL_POP(), CTRACE_ERROR_UNBALANCED);
    EXPECT(CTRACE_LABEL_PUSH(NULL), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_LABEL_PUSH(page + 4090), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_LABEL_PUSH(""), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_LABEL_PUSH_LINE("name", BAD, 1), CTRACE_ERROR_POINTER);
    EXPECT(CTRACE_LABEL_PUSH_AT(&elsewhere, "name", NULL, 0), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_LABEL_PUSH_AT(UINTPTR_MAX - 4096, "name", NULL, 0), CTRACE_ERROR_ARGUMENT);
    EXPECT(CTRACE_THREAD_WAKE(), CTRACE_ERROR_UNBALANCED);
    EXPECT(CTRACE_THREAD_SLEEP(), CTRACE_OK);
    EXPECT(CTRACE_THREAD_SLEEP(), CTRACE_ERROR_UNBALANCED);
    EXPECT(CTRACE_LABEL_POP(), CTRACE_ERROR_UNBALANCED);
    EXPECT(CTRACE_THREAD_WAKE(), CTRACE_OK);
    leaf();

    memcpy(page + CTRACE_MAX_TEXT - 1, "é", 2);
    CTRACE_LABEL_PUSH(page);
    CTRACE_LABEL_POP();
    CTRACE_LABEL_SCOPE("two\nlines \033[31m");
}

KEEP void late(void)
{
    EXPECT(CTRACE_LABEL_PUSH("early"), CTRACE_ERROR_OFF);
    CALLGRIND_START_INSTRUMENTATION;
    EXPECT(CTRACE_LABEL_POP(), CTRACE_ERROR_UNBALANCED);
    CTRACE_LABEL_SCOPE("in time");
    leaf();
}

KEEP void secrets(void)
{
    char secret[] = "hunter?";
    secret[6] = '2';
    CTRACE_LABEL_PUSH_LINE("constant", secret, 1);
    CTRACE_LABEL_PUSH(secret);
    leaf();
    CTRACE_MARK("constant mark", secret);
    CTRACE_MARK(secret, "constant payload");

    FILE *data = fopen("data", "w+");
    fputs(secret, data);
    fflush(data);
    CTRACE_LABEL_PUSH(mmap(NULL, 4096, PROT_READ, MAP_PRIVATE, fileno(data), 0));
    leaf();
    NO_TAIL_CALL();
}

KEEP void on_park(void)
{
    EXPECT(CTRACE_THREAD_SLEEP(), CTRACE_OK);
}

KEEP void on_unpark(void)
{
    EXPECT(CTRACE_THREAD_WAKE(), CTRACE_OK);
}

KEEP void sleeper(void)
{
    CTRACE_LABEL_SCOPE("pool");
    for (int round = 0; round < 4; round++) {
        leaf();
        on_park();
        for (int i = 0; i < 1000; i++)
            leaf();
        on_unpark();
    }
}

int main(int argc, char **argv)
{
    SCENARIO(nested);
    SCENARIO(unwound);
    SCENARIO(stacks);
    SCENARIO(interpreter);
    SCENARIO(deep);
    SCENARIO(many);
    SCENARIO(never_popped);
    SCENARIO(misuse);
    SCENARIO(late);
    SCENARIO(secrets);
    SCENARIO(sleeper);
    return 0;
}
