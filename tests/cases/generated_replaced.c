/* On-stack replacement: a helper changes its own return address, so that its caller's frame goes on in other
 * code. That code counts as a tail call, which no call has entered:
 *     main > run > slow > replace        main > run > slow > fast > after
 * Going back to an interpreter is the same, but its code has a symbol:
 *     main > run > slow > interpreter > after */
#include <string.h>
#include <sys/mman.h>
#include "../../ct/include/ctrace.h"
#include "case.h"

/* push %rsi; call *%rdi; call *(%rsp); pop %rsi; ret */
static const char two_calls[] = "\x56\xff\xd7\xff\x14\x24\x5e\xc3";
enum { AFTER_FIRST_CALL = 3 };
const char *replacement;
extern const char interpreter[];
void replace(void);

ASSEMBLY(replace, "mov replacement(%rip), %rax; mov %rax, (%rsp); ret");
ASSEMBLY(interpreter, "push %rsi; call *%rdi; call *(%rsp); pop %rsi; ret");

static char *generate(const char *name)
{
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED && CTRACE_NAME_CODE(code, sizeof two_calls, name) == CTRACE_OK);
    return memcpy(code, two_calls, sizeof two_calls);
}

FRAME void after(void) { burn(100); }
FRAME void run(char *code) { ((void (*)(void (*)(void), void (*)(void)))code)(replace, after); burn(1); }

int main(void)
{
    char *slow = generate("slow");
    const char *others[] = {generate("fast"), interpreter};
    for (int i = 0; i < 6; i++) {
        replacement = others[i % 2] + AFTER_FIRST_CALL;
        run(slow);
    }
    return 0;
}
