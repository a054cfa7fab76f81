/* ctrace.h: what a program can tell ctrace, and ask of it. The manual is docs/api.md.
 *
 * Every request is an expression of type long (CTRACE_GET_COST: uint64_t), and a negative value is one of the
 * errors below. Outside ctrace a request costs a few instructions, does nothing and gives
 * CTRACE_ERROR_ABSENT. With NVALGRIND defined, and on platforms that ctrace does not support, it is that
 * constant and its arguments are not evaluated. All requests are safe in signal handlers. There is no library
 * to link.
 *
 * Copyright (C) 2026 the ctrace authors.
 * SPDX-License-Identifier: 0BSD
 *
 * Unlike the rest of ctrace, this file is not under the GPL. You may use, copy, change and distribute it for
 * any purpose, with or without this notice. It comes with no warranty. */
#ifndef CTRACE_H
#define CTRACE_H

#include <stdint.h>

enum {
    CTRACE_OK = 0,
    CTRACE_ERROR_ABSENT = -1,     /* the program is not running under ctrace */
    CTRACE_ERROR_OFF = -2,        /* instrumentation is off, so stacks are not known */
    CTRACE_ERROR_POINTER = -3,    /* memory that cannot be read or written */
    CTRACE_ERROR_ARGUMENT = -4,   /* any other value that makes no sense */
    CTRACE_ERROR_UNBALANCED = -5, /* an end without its beginning, or a second sleep */
    CTRACE_ERROR_LIMIT = -6,      /* past one of the limits below */
    CTRACE_ERROR_NO_HANDLER = -7, /* no signal handler is running, or what it interrupted is not known */
    CTRACE_ERROR_SWITCHING = -8,  /* the stack is in the middle of a longjmp or a switch of coroutines */
    CTRACE_ERROR_LAPSED = -9      /* the pause outlasted --pause-limit, and the other threads went on */
};

enum {
    CTRACE_MAX_TEXT = 500,      /* bytes kept of a label, a marker's name or payload, or a name of code */
    CTRACE_MAX_LABELS = 65536,  /* distinct pairs of a label and the function that it is in */
    CTRACE_MAX_DEPTH = 1000000, /* frames on a stack that takes another label */
    CTRACE_MAX_MARKS = 100000   /* markers between two dumps */
};

/* ---- Labels ---- */

/* Adds a frame called `name` between the running function and its callees. It ends at CTRACE_LABEL_POP, or
 * with that function's frame. */
#define CTRACE_LABEL_PUSH(name) CTRACE_LABEL_PUSH_LINE(name, 0, 0)
#define CTRACE_LABEL_PUSH_LINE(name, file, line)                                                             \
    CTRACE_REQUEST_(CTRACE_REQUEST_LABEL_PUSH, CTRACE_TEXT_(name), CTRACE_TEXT_(file), line, 0)

/* The same, in the outer frame that holds `stack_address`, such as the address of one of its variables. */
#define CTRACE_LABEL_PUSH_AT(stack_address, name, file, line)                                                \
    CTRACE_REQUEST_(CTRACE_REQUEST_LABEL_PUSH_AT, CTRACE_TEXT_(name), CTRACE_TEXT_(file), line, stack_address)
/* The same without counting a call, for an interpreted function that goes on after a yield. */
#define CTRACE_LABEL_RESUME_AT(stack_address, name, file, line)                                              \
    CTRACE_REQUEST_(CTRACE_REQUEST_LABEL_RESUME_AT, CTRACE_TEXT_(name), CTRACE_TEXT_(file), line,            \
                    stack_address)

/* Ends the innermost label of the running stack. */
#define CTRACE_LABEL_POP() CTRACE_REQUEST_(CTRACE_REQUEST_LABEL_POP, 0, 0, 0, 0)

/* A declaration, for C++ and GNU C: a label with this source line, until the end of the block. */
#define CTRACE_LABEL_SCOPE(name)                                                                             \
    CTRACE_SCOPE_(ctrace_end_label_, CTRACE_LABEL_PUSH_LINE(name, __FILE__, __LINE__))

/* ---- Markers, idleness and cost ---- */

/* Records a moment, with its thread and context. `payload` is text, or NULL. */
#define CTRACE_MARK(name, payload)                                                                           \
    CTRACE_REQUEST_(CTRACE_REQUEST_MARK, CTRACE_TEXT_(name), CTRACE_TEXT_(payload), 0, 0)

/* What the running stack executes between these two is under the frame <asleep>. */
#define CTRACE_THREAD_SLEEP() CTRACE_REQUEST_(CTRACE_REQUEST_THREAD_SLEEP, 0, 0, 0, 0)
#define CTRACE_THREAD_WAKE() CTRACE_REQUEST_(CTRACE_REQUEST_THREAD_WAKE, 0, 0, 0, 0)

/* The instructions that this thread has executed while instrumented; 0 outside ctrace. */
#define CTRACE_GET_COST() CTRACE_COST_()

/* ---- Call traces ---- */

enum {
    CTRACE_FRAME_RUNNING,     /* `address` is the next instruction */
    CTRACE_FRAME_CALLING,     /* `address` is where its callee returns to */
    CTRACE_FRAME_TAIL_CALLER, /* `address` is the jump by which it left; it will not run again */
    CTRACE_FRAME_LABEL,
    CTRACE_FRAME_ROOT /* <coroutine> or <signal ...> */
};

typedef struct {
    uintptr_t address; /* 0 if there is none */
    uintptr_t entry;   /* of the function; 0 for a label or a root */
    uintptr_t stack;   /* an address in the frame, for CTRACE_LABEL_PUSH_AT */
    uint32_t id;       /* the same for all frames of one function or label, throughout the run */
    uint32_t kind;
} CtraceFrame;

typedef struct {
    char function[1024];
    char file[1024]; /* empty if unknown */
    uint32_t line;
} CtraceSymbol;

enum { CTRACE_TRACE_CURRENT, CTRACE_TRACE_INTERRUPTED };

/* Fills `frames` with the running stack, or the one that the running handler interrupted, innermost first.
 * Gives the number filled; with a capacity of 0, the whole depth. */
#define CTRACE_GET_CALL_TRACE(frames, capacity, which)                                                       \
    CTRACE_REQUEST_(CTRACE_REQUEST_GET_CALL_TRACE, CTRACE_POINTER_(CtraceFrame, frames), capacity, which, 0)

/* Fills `symbols` with the functions inlined at a frame's address, innermost first, and then the frame's own.
 * Gives the number filled. If they do not all fit, the innermost are left out. */
#define CTRACE_DESCRIBE_FRAME(frame, symbols, capacity)                                                      \
    CTRACE_REQUEST_(CTRACE_REQUEST_DESCRIBE_FRAME, CTRACE_POINTER_(const CtraceFrame, frame),                \
                    CTRACE_POINTER_(CtraceSymbol, symbols), capacity, 0)

/* ---- Generated code ---- */

/* From now on these bytes are one function. Any named code that they overlap is forgotten. */
#define CTRACE_NAME_CODE(start, size, name)                                                                  \
    CTRACE_REQUEST_(CTRACE_REQUEST_NAME_CODE, start, size, CTRACE_TEXT_(name), 0)
#define CTRACE_FORGET_CODE(start, size) CTRACE_REQUEST_(CTRACE_REQUEST_FORGET_CODE, start, size, 0, 0)

/* ---- All threads at once ---- */

/* No other thread executes an instruction between these two. They nest. */
#define CTRACE_PAUSE_THREADS() CTRACE_REQUEST_(CTRACE_REQUEST_PAUSE_THREADS, 0, 0, 0, 0)
#define CTRACE_RESUME_THREADS() CTRACE_REQUEST_(CTRACE_REQUEST_RESUME_THREADS, 0, 0, 0, 0)
/* A declaration, for C++ and GNU C: a pause until the end of the block. */
#define CTRACE_PAUSE_SCOPE() CTRACE_SCOPE_(ctrace_end_pause_, CTRACE_PAUSE_THREADS())

/* The offset of the function in which a parked coroutine switched away. */
#define CTRACE_OFFSET_UNKNOWN INTPTR_MIN

typedef struct {
    intptr_t offset;  /* from the function's entry */
    uint32_t count;   /* of frames that go on there */
    uint32_t running; /* those of them that are executing there, not waiting for a call to return */
} CtraceActiveOffset;

/* Fills `offsets` with the places where `function` is active on any stack, in increasing order. Gives the
 * number of places, which may be more than `capacity`. */
#define CTRACE_GET_ACTIVE_OFFSETS(function, offsets, capacity)                                               \
    CTRACE_REQUEST_(CTRACE_REQUEST_GET_ACTIVE_OFFSETS, function,                                             \
                    CTRACE_POINTER_(CtraceActiveOffset, offsets), capacity, 0)

/* Makes the calls that would return to `function` + `offset` return to `new_function` + `new_offset`, where
 * the frame's layout must be the same. Gives the number changed. */
#define CTRACE_REPLACE_RETURNS(function, offset, new_function, new_offset)                                   \
    CTRACE_REQUEST_(CTRACE_REQUEST_REPLACE_RETURNS, function, offset, new_function, new_offset)

/* ---- The rest is how they work ---- */

/* Compiled programs hold these numbers, so new ones go at the end. */
enum {
    CTRACE_REQUEST_LABEL_PUSH = 0x63740000, /* "ct" */
    CTRACE_REQUEST_LABEL_PUSH_AT,
    CTRACE_REQUEST_LABEL_RESUME_AT,
    CTRACE_REQUEST_LABEL_POP,
    CTRACE_REQUEST_MARK,
    CTRACE_REQUEST_THREAD_SLEEP,
    CTRACE_REQUEST_THREAD_WAKE,
    CTRACE_REQUEST_GET_COST,
    CTRACE_REQUEST_GET_CALL_TRACE,
    CTRACE_REQUEST_DESCRIBE_FRAME,
    CTRACE_REQUEST_NAME_CODE,
    CTRACE_REQUEST_FORGET_CODE,
    CTRACE_REQUEST_PAUSE_THREADS,
    CTRACE_REQUEST_RESUME_THREADS,
    CTRACE_REQUEST_GET_ACTIVE_OFFSETS,
    CTRACE_REQUEST_REPLACE_RETURNS
};

/* These make the compiler check an argument's type. */
#define CTRACE_POINTER_(Type, pointer) (1 ? (pointer) : (Type *)0)
#define CTRACE_TEXT_(text) CTRACE_POINTER_(const char, text)

/* Valgrind recognises a run of rotations that add up to nothing, followed by a move of a register to itself.
 */
#if defined(NVALGRIND) || !defined(__GNUC__) || !defined(__linux__)
#elif defined(__x86_64__) && defined(__LP64__)
#define CTRACE_TRAP_(result, words)                                                                          \
    __asm__ __volatile__(".byte 0x48,0xc1,0xc7,3, 0x48,0xc1,0xc7,13, 0x48,0xc1,0xc7,61, 0x48,0xc1,0xc7,51\n" \
                         ".byte 0x48,0x87,0xdb"                                                              \
                         : "+d"(result)                                                                      \
                         : "a"(words)                                                                        \
                         : "cc", "memory")
#elif defined(__i386__)
#define CTRACE_TRAP_(result, words)                                                                          \
    __asm__ __volatile__(".byte 0xc1,0xc7,3, 0xc1,0xc7,13, 0xc1,0xc7,29, 0xc1,0xc7,19\n"                     \
                         ".byte 0x87,0xdb"                                                                   \
                         : "+d"(result)                                                                      \
                         : "a"(words)                                                                        \
                         : "cc", "memory")
#elif defined(__aarch64__) && defined(__LP64__)
#define CTRACE_TRAP_(result, words)                                                                          \
    __asm__ __volatile__("mov x3, %0\nmov x4, %1\n"                                                          \
                         "ror x12, x12, #3\nror x12, x12, #13\nror x12, x12, #51\nror x12, x12, #61\n"       \
                         "orr x10, x10, x10\nmov %0, x3"                                                     \
                         : "+r"(result)                                                                      \
                         : "r"(words)                                                                        \
                         : "cc", "memory", "x3", "x4")
#endif

#ifdef __GNUC__
#define CTRACE_INLINE_ static __inline__ __attribute__((__always_inline__, __unused__))
#else
#define CTRACE_INLINE_ static inline
#endif

/* Macros rather than functions, so that no frame of this file's, real or inlined, shows in a profile. */
#ifdef CTRACE_TRAP_
#define CTRACE_REQUEST_(code, a, b, c, d)                                                                    \
    __extension__({                                                                                          \
        volatile uintptr_t ctrace_words_[6] = {(uintptr_t)(code), (uintptr_t)(a), (uintptr_t)(b),            \
                                               (uintptr_t)(c),    (uintptr_t)(d), 0};                        \
        long ctrace_result_ = CTRACE_ERROR_ABSENT;                                                           \
        CTRACE_TRAP_(ctrace_result_, &ctrace_words_[0]);                                                     \
        ctrace_result_;                                                                                      \
    })
#define CTRACE_COST_()                                                                                       \
    __extension__({                                                                                          \
        uint64_t ctrace_cost_ = 0;                                                                           \
        CTRACE_REQUEST_(CTRACE_REQUEST_GET_COST, &ctrace_cost_, 0, 0, 0);                                    \
        ctrace_cost_;                                                                                        \
    })
#else
CTRACE_INLINE_ long ctrace_absent_(uintptr_t unused)
{
    (void)unused;
    return CTRACE_ERROR_ABSENT;
}

CTRACE_INLINE_ uint64_t ctrace_no_cost_(void)
{
    return 0;
}

#define CTRACE_REQUEST_(code, a, b, c, d)                                                                    \
    ctrace_absent_(1 ? 0 : (uintptr_t)(a) + (uintptr_t)(b) + (uintptr_t)(c) + (uintptr_t)(d))
#define CTRACE_COST_() ctrace_no_cost_()
#endif

#define CTRACE_JOIN_(a, b) a##b
#define CTRACE_UNIQUE_(number) CTRACE_JOIN_(ctrace_scope_, number)
#ifdef __GNUC__
#define CTRACE_SCOPE_(end, begin)                                                                            \
    __attribute__((__cleanup__(end), __unused__)) const long CTRACE_UNIQUE_(__COUNTER__) = (begin)
#else
#define CTRACE_SCOPE_(end, begin) (void)(begin)
#endif

CTRACE_INLINE_ void ctrace_end_label_(const long *begun)
{
    if (*begun == CTRACE_OK)
        CTRACE_LABEL_POP();
}

CTRACE_INLINE_ void ctrace_end_pause_(const long *begun)
{
    if (*begun == CTRACE_OK)
        CTRACE_RESUME_THREADS();
}

#endif
