/* Generated code is renamed while a call from it is open, once on the running stack and once on a parked one.
 * What runs after the return belongs to the new name, which no call has entered:
 *     main > old_running > rename_now        main > old_running > new_running > after
 *     task > old_parked > park               task > old_parked > new_parked > after */
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include "../../ct/include/ctrace.h"
#include "case.h"

/* push %rsi; call *%rdi; call *(%rsp); pop %rsi; ret */
static const char two_calls[] = "\x56\xff\xd7\xff\x14\x24\x5e\xc3";
static void (*code)(void (*)(void), void (*)(void));
static ucontext_t home, coroutine;

static void name_code(const char *name) { CHECK(CTRACE_NAME_CODE(code, sizeof two_calls, name) == CTRACE_OK); }

static void generate(const char *name)
{
    code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, two_calls, sizeof two_calls);
    name_code(name);
}

FRAME void after(void) { burn(100); }
FRAME void rename_now(void) { name_code("new_running"); burn(1); }
FRAME void park(void) { swapcontext(&coroutine, &home); burn(1); }
FRAME void task(void) { code(park, after); burn(1); }

int main(void)
{
    generate("old_running");
    code(rename_now, after);

    static char stack[1 << 16];
    generate("old_parked");
    getcontext(&coroutine);
    coroutine.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    coroutine.uc_link = &home;
    makecontext(&coroutine, task, 0);
    swapcontext(&home, &coroutine);
    name_code("new_parked");
    swapcontext(&home, &coroutine);
    return 0;
}
