/* A JIT compiler's catch: a helper reloads the stack pointer, and goes to a handler that has never run.
 * Each of the first four `try_` functions runs a fresh copy of generated code three times:
 *     try_x > (generated) > callee > thrower     try_x > (generated) > after
 * The handler of try_shared is a function with a symbol, so it counts as a tail call:
 *     try_shared > (generated) > shared_handler > after
 * try_parked resumes a generated coroutine at a place that has never run:
 *     <coroutine> > (generated) > after */
#include <string.h>
#include <sys/mman.h>
#include "case.h"

void *saved_sp, *handler, *home_sp;
static void (*thrower)(void);
void by_jump(void), by_return(void), by_frame_pointer(void), shared_handler(void), enter(void *sp, void *place);
extern const char template[], template_handler[], template_task[], template_resume[], template_end[];

FRAME void after(void) { burn(1000); }
FRAME void callee(void) { thrower(); burn(1); }

ASSEMBLY(by_jump, "mov saved_sp(%rip), %rsp; jmp *handler(%rip)");
ASSEMBLY(by_return, "mov saved_sp(%rip), %rsp; push handler(%rip); ret");
ASSEMBLY(by_frame_pointer, "mov saved_sp(%rip), %rbp; jmp 1f; 1: lea (%rbp), %rsp; jmp *handler(%rip)");
ASSEMBLY(shared_handler, "call *%rbx; add $8, %rsp; pop %rbp; pop %rbx; ret");
/* Gives the coroutine `after` in rbx, and the way back in rbp. */
ASSEMBLY(enter, "push %rbx; push %rbp; lea after(%rip), %rbx; lea leave_task(%rip), %rbp\n"
                "mov %rsp, home_sp(%rip); mov %rdi, %rsp; jmp *%rsi");
ASSEMBLY(leave_task, "mov %rsp, saved_sp(%rip); mov home_sp(%rip), %rsp; pop %rbp; pop %rbx; ret");

/* The first takes callee, after, &saved_sp and the bytes of arguments to push. */
__asm__(".pushsection .rodata\n"
        "template: push %rbx; push %rbp; sub $8, %rsp; mov %rsi, %rbx; mov %rsp, (%rdx); sub %rcx, %rsp\n"
        "call *%rdi; ud2\n"
        "template_handler: call *%rbx; add $8, %rsp; pop %rbp; pop %rbx; ret\n"
        "template_task: sub $8, %rsp; jmp *%rbp\n"
        "template_resume: call *%rbx; jmp *%rbp\n"
        "template_end: .popsection");

static char *generate(void)
{
    char *code = mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    return memcpy(code, template, template_end - template);
}

#define TRY(name, how, pushed, place)                                                     \
    FRAME void name(void)                                                                 \
    {                                                                                     \
        char *code = generate();                                                          \
        thrower = how;                                                                    \
        handler = place;                                                                  \
        for (int i = 0; i < 3; i++)                                                       \
            ((void (*)(void *, void *, void *, long))code)(callee, after, &saved_sp, pushed); \
        burn(1);                                                                          \
    }
#define OWN_HANDLER code + (template_handler - template)

TRY(try_jump, by_jump, 0, OWN_HANDLER)
TRY(try_arguments, by_jump, 4096, OWN_HANDLER)
TRY(try_return, by_return, 16, OWN_HANDLER)
TRY(try_frame_pointer, by_frame_pointer, 0, OWN_HANDLER)
TRY(try_shared, by_jump, 128, (void *)shared_handler)

FRAME void try_parked(void)
{
    static _Alignas(16) char stack[4096];
    char *code = generate();
    enter(stack + sizeof stack - 8, code + (template_task - template));
    enter(saved_sp, code + (template_resume - template));
    burn(1);
}

int main(void)
{
    try_jump();
    try_arguments();
    try_return();
    try_frame_pointer();
    try_shared();
    try_parked();
    return 0;
}
