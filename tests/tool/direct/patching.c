/* Changes its own code in the way that its argument names, and prints what the code then gives. A second
 * argument makes the ways that would not do so tell Valgrind of each change. */
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

enum { PAGE = 4096, ANY_USE = PROT_READ | PROT_WRITE | PROT_EXEC, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };
typedef long Code();

static int announces;

static void patch(void *place, const void *bytes, size_t size)
{
    memcpy(place, bytes, size);
    if (announces)
        VALGRIND_DISCARD_TRANSLATIONS(place, size);
}
#define PATCH(place, text) patch(place, text, sizeof text - 1)

static void protect(void *place, int protection)
{
    mprotect((void *)((uintptr_t)place & -PAGE), PAGE, protection);
}

#define FUNCTION(name, body)                                                                                 \
    __asm__(".text; .type " #name ", @function; " #name ": " body "; .size " #name ", . - " #name)

/* `finish` replaces the flags that `compare` has set, until it is patched to read them. */
Code compare, finish;
FUNCTION(compare, "cmp %esi, %edi; jmp finish; .balign 4096");
FUNCTION(finish, "xor %eax, %eax; .skip 4, 0x90; ret; .balign 4096");

static void change_finish(int by_mapping)
{
    static const char is_equal[] = "\x0f\x94\xc0\x0f\xb6\xc0\xc3"; /* sete %al; movzbl %al, %eax; ret */
    compare(1, 1);
    if (by_mapping)
        memcpy(mmap(finish, PAGE, ANY_USE, MAP_FIXED | ANONYMOUS, -1, 0), is_equal, sizeof is_equal);
    else if (pwrite(open("/proc/self/mem", O_RDWR), is_equal, sizeof is_equal, (off_t)finish) < 0)
        abort();
    VALGRIND_DISCARD_TRANSLATIONS(finish, sizeof is_equal);
    for (int i = 0; i < 4; i++)
        printf("%ld ", compare(1, 1 + i % 2));
}

static void flags_through_the_kernel(void)
{
    change_finish(0);
}

static void flags_in_a_new_mapping(void)
{
    change_finish(1);
}

static int hook(void)
{
    return 7;
}

/* Hooks and unhooks a PLT stub, as hooking libraries do. */
static void stub(void)
{
    char *stub, original[5], jump[5] = "\xe9";
    __asm__("lea atoi@PLT(%%rip), %0" : "=r"(stub));
    memcpy(jump + 1, &(int){(char *)hook - stub - sizeof jump}, 4);
    memcpy(original, stub, sizeof original);
    for (int i = 0; i < 6; i++) {
        protect(stub, ANY_USE);
        patch(stub, i % 2 ? jump : original, sizeof jump);
        protect(stub, PROT_READ | PROT_EXEC);
        printf("%d ", atoi("1"));
    }
}

/* Calls its argument, and then gives the constant at its byte 4. */
Code after_call;
FUNCTION(after_call, "push %rax; call *%rdi; mov $1, %eax; pop %rdx; ret");

static void raise_constant(void)
{
    protect(after_call + 4, ANY_USE);
    patch(after_call + 4, &(char){((char *)after_call)[4] + 1}, 1);
}

/* Valgrind need not be told, since that code has not run yet. */
static void before_first_run(void)
{
    printf("%ld ", after_call(raise_constant));
}

static void before_first_run_when_writable(void)
{
    protect(after_call + 4, ANY_USE);
    before_first_run();
}

static void under_an_open_call(void)
{
    for (int i = 0; i < 4; i++)
        printf("%ld ", after_call(raise_constant));
}

/* Rewrites each constant of blocks of many lengths, which lie across a page boundary. */
static void rewrite_blocks(char *memory)
{
    long sum = 0;
    for (int count = 1; count <= 70; count += 3) {
        char *code = memory + PAGE - count;
        PATCH(code, "\x31\xc0"); /* xor %eax, %eax */
        for (int i = 0; i < count; i++)
            PATCH(code + 2 + 2 * i, "\x04\x00"); /* add $0, %al */
        PATCH(code + 2 + 2 * count, "\xc3");
        for (int i = 0; i < count; i++) {
            PATCH(code + 3 + 2 * i, "\x01");
            sum += ((Code *)code)() == i + 1;
        }
    }
    printf("%ld ", sum);
}

static void generated(void)
{
    rewrite_blocks(mmap(NULL, 2 * PAGE, ANY_USE, ANONYMOUS, -1, 0));
}

static void in_a_mapping_of_dev_zero(void)
{
    rewrite_blocks(mmap(NULL, 2 * PAGE, ANY_USE, MAP_PRIVATE, open("/dev/zero", O_RDWR), 0));
}

/* As a JIT compiler does where no memory may be both writable and executable. */
static void through_a_second_mapping(void)
{
    int file = memfd_create("code", 0);
    if (ftruncate(file, PAGE) != 0)
        abort();
    char *writable = mmap(NULL, PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    Code *code = mmap(NULL, PAGE, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    for (char value = 1; value <= 3; value++) {
        patch(writable, (char[]){0x6a, value, 0x58, 0xc3}, 4); /* push $value; pop %rax; ret */
        printf("%ld ", code());
    }
}

Code constant;
FUNCTION(constant, "push $1; pop %rax; ret");

static void left_writable(void)
{
    printf("%ld ", constant());
    protect(constant, ANY_USE);
    for (char value = 2; value <= 4; value++) {
        patch(constant + 1, &value, 1);
        printf("%ld ", constant());
    }
}

static void on_the_stack(void)
{
    _Alignas(PAGE) char memory[2 * PAGE];
    rewrite_blocks(memory);
}

/* The block that changes is reached by a branch, by an indirect jump and by a return. */
static void each_way_in(void)
{
    char *code = mmap(NULL, PAGE, ANY_USE, ANONYMOUS, -1, 0);
    PATCH(code, "\x31\xc0\x74\x00"   /* xor %eax, %eax; jz 1f */
                "\x04\x00\xff\xe7"   /* 1: add $0, %al; jmp *%rdi */
                "\x04\x00\xff\xd6"   /* add $0, %al; call *%rsi */
                "\x04\x00\xc3\xc3"); /* add $0, %al; ret; ret */
    for (int i = 0; i < 9; i++) {
        patch(code + 5 + 4 * (i % 3), &(char){i / 3 + 1}, 1);
        ((Code *)code)(code + 8, code + 15);
        printf("%ld ", ((Code *)code)(code + 8, code + 15));
    }
}

static volatile int is_spinning;

static void *spin(void *code)
{
    return (void *)((Code *)code)(&is_spinning);
}

static void under_another_thread(void)
{
    char *code = mmap(NULL, PAGE, ANY_USE, ANONYMOUS, -1, 0);
    PATCH(code,
          "\xc6\x07\x01\xeb\xfb\xb8\x09\x00\x00\x00\xc3"); /* 1: movb $1, (%rdi); jmp 1b; mov $9, %eax; ret */
    pthread_t thread;
    pthread_create(&thread, NULL, spin, code);
    while (!is_spinning)
        usleep(1000);
    PATCH(code + 4, "\x00");
    void *result;
    pthread_join(thread, &result);
    printf("%ld ", (long)result);
}

static sigjmp_buf recovery;

static void recover(int signal)
{
    siglongjmp(recovery, signal);
}

static void try(char *code)
{
    if (sigsetjmp(recovery, 1))
        printf("fault ");
    else
        printf("%ld ", ((Code *)code)());
}

static char *map_constant(void *place, char value)
{
    char *code = mmap(place, PAGE, PROT_READ | PROT_WRITE, ANONYMOUS | (place ? MAP_FIXED : 0), -1, 0);
    memcpy(code, (char[]){0x6a, value, 0x58, 0xc3}, 4); /* push $value; pop %rax; ret */
    protect(code, PROT_READ | PROT_EXEC);
    return code;
}

static void mappings(void)
{
    signal(SIGSEGV, recover);
    char *code = map_constant(NULL, 1);
    try(code);
    try(map_constant(code, 2));
    protect(code, PROT_READ | PROT_WRITE);
    try(code);
    code[1] = 3;
    protect(code, PROT_READ | PROT_EXEC);
    try(code);
    try(mremap(map_constant(NULL, 4), PAGE, PAGE, MREMAP_MAYMOVE | MREMAP_FIXED, code));
    munmap(code, PAGE);
    try(code);
    try(map_constant(code, 5));
}

enum { ADDITION_COUNT = 2 << 20, ADDITION_SIZE = 6 };
static Code *additions;
static ucontext_t main_context, parked_context;

static long descend(int depth, void (*at_bottom)(void))
{
    return depth ? descend(depth - 1, at_bottom) + 1 : (at_bottom(), 0);
}

static void add_all(void)
{
    printf("%ld ", additions());
}

static void park(void)
{
    swapcontext(&parked_context, &main_context);
}

static void coroutine(void)
{
    printf("%ld ", descend(7, park));
}

/* Runs 12 MB of code while calls are open, on this stack and on a parked one. */
static void much_code(void)
{
    char *code = mmap(NULL, ADDITION_COUNT * ADDITION_SIZE + PAGE, ANY_USE, ANONYMOUS, -1, 0);
    additions = (Code *)code;
    for (code = mempcpy(code, "\x31\xc0", 2); code < (char *)additions + ADDITION_COUNT * ADDITION_SIZE;)
        code = mempcpy(code, "\x48\x05\x01\x00\x00\x00", ADDITION_SIZE); /* add $1, %rax */
    *code = 0xc3;
    static char stack[1 << 16];
    getcontext(&parked_context);
    parked_context.uc_stack = (stack_t){stack, 0, sizeof stack};
    parked_context.uc_link = &main_context;
    makecontext(&parked_context, coroutine, 0);
    swapcontext(&main_context, &parked_context);
    for (int i = 0; i < 2; i++)
        printf("%ld ", descend(20, add_all));
    swapcontext(&main_context, &parked_context);
}

#define WAY(name)                                                                                            \
    {                                                                                                        \
#name, name                                                                                          \
    }
static const struct {
    const char *name;
    void (*run)(void);
} ways[] = {WAY(flags_through_the_kernel),
            WAY(flags_in_a_new_mapping),
            WAY(stub),
            WAY(before_first_run),
            WAY(before_first_run_when_writable),
            WAY(under_an_open_call),
            WAY(generated),
            WAY(in_a_mapping_of_dev_zero),
            WAY(through_a_second_mapping),
            WAY(left_writable),
            WAY(on_the_stack),
            WAY(each_way_in),
            WAY(under_another_thread),
            WAY(mappings),
            WAY(much_code)};

int main(int count, char **arguments)
{
    announces = count > 2;
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        if (strcmp(ways[i].name, arguments[1]) == 0)
            ways[i].run();
    return 0;
}
