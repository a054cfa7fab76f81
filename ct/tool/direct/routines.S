/* The hot path of the direct engine: what copied code calls for a call, a tail call and a return. These
 * routines do what follow/transfer.c does for VEX. One that cannot finish takes back what it has changed, and
 * takes an exit. Their time goes by their accesses of memory, so they make few.
 *
 * The program's registers and flags are live throughout, and so is all memory under its stack pointer except the
 * slot that a call writes. machine.h says what r10 and r11 hold. */
#include "tool/direct/macros.inc"

#define TOP recorder + RECORDER_TOP(%rip)
#define NEW(field) FRAME_SIZE + FRAME_##field(%rcx)

.macro LABEL name
    .globl \name
\name:
.endm

/* Frees rcx, rdx and the flags. The flags wait in ax. */
.macro SAVE
    mov %rax, M(RAX)
    lahf
    seto %al
    mov %rcx, M(RCX)
    mov %rdx, M(RDX)
.endm

.macro RESTORE
    mov M(RCX), %rcx
    mov M(RDX), %rdx
    add $0x7f, %al /* overflows if al is 1 */
    sahf
    mov M(RAX), %rax
.endm

/* Adds r10 to a context, and goes to `undo` if that makes it due for a look at its plane. The register no longer
 * holds the context afterwards. */
.macro CHARGE context, undo
    add %r10, CONTEXT_SELF(\context)
    mov CONTEXT_SELF(\context), \context
    and $(1 << CONTEXT_WARM_SHIFT) - 1, \context
    cmp %r10, \context
    jb \undo
.endm

.macro USE_PLANE context
    movzbl CONTEXT_PLANE(\context), %r11d
    shl $CONTEXT_PLANE_SHIFT, %r11d
    add M(ORIGIN), %r11
    mov %r11, M(BASE)
.endm

/* Finds the route of the site in r11 to Machine.target. Leaves its link in r11 and its code in Machine.next. */
.macro FIND_ROUTE unknown
    mov M(TARGET), %rdx
    lea (%r11,%r11,4), %ecx
    add %edx, %ecx
    add %ecx, %ecx /* a shift right by 4, then left by ROUTE_SHIFT */
    and $(ROUTE_COUNT - 1) << ROUTE_SHIFT, %ecx
    cmp machine_routes + ROUTE_TARGET(%rcx), %rdx
    jne \unknown
    cmp machine_routes + ROUTE_SITE(%rcx), %r11
    jne \unknown
    mov machine_routes + ROUTE_LINK(%rcx), %r11
    mov machine_routes + ROUTE_CODE(%rcx), %rdx
    mov %rdx, M(NEXT)
.endm

/* Pushes the new frame, whose context is in rdx. */
.macro PUSH_FRAME tail
    mov %rdx, NEW(CONTEXT)
.if \tail
    xor %r10d, %r10d
.else
    mov LINK_RETURN_ADDRESS(%r11), %r10
    mov %r10, NEW(RETURN_ADDRESS)
.endif
    add $FRAME_SIZE, %rcx
    mov %rcx, TOP
.endm

#define NEXT_ENTRY journal + JOURNAL_NEXT(%rip)

.macro COPY from, to:vararg
    mov \from, %rdx
    mov %rdx, \to
.endm

/* Adds an entry to the journal (follow/journal.h) for the frame in rcx, and leaves it in r11. Its clock is that of
 * the last charge. */
.macro ADD_ENTRY
    mov NEXT_ENTRY, %r11
    addq $ENTRY_SIZE, NEXT_ENTRY
    COPY FRAME_FUNCTION(%rcx), ENTRY_FUNCTION(%r11)
    COPY FRAME_OUTER_SP(%rcx), ENTRY_OUTER_SP(%r11)
    COPY FRAME_CONTEXT(%rcx), ENTRY_CONTEXT(%r11)
    mov M(LIMIT), %rdx
    sub M(LEFT), %rdx
    mov %rdx, ENTRY_CLOCK(%r11)
.endm

/* The link in r11 has led to the new frame in rcx. Leaves that frame's context in rdx. */
.macro JOURNAL_CALL
    mov LINK_EDGE(%r11), %rdx
    mov EDGE_CALLEE(%rdx), %rdx
    mov %rdx, FRAME_FUNCTION(%rcx)
    cmpl $FUNCTION_JOURNALS_RETURNS, FUNCTION_JOURNALING(%rdx)
    jne 12f
    orl $FRAME_IS_WATCHED, FRAME_FLAGS(%rcx)
12: ADD_ENTRY
    movq $0, ENTRY_CALLER(%r11)
    mov %rdi, ENTRY_VALUES(%r11)
    mov %rsi, ENTRY_VALUES + 8(%r11)
    COPY M(RDX), ENTRY_VALUES + 16(%r11)
    COPY M(RCX), ENTRY_VALUES + 24(%r11)
    mov FRAME_CONTEXT(%rcx), %rdx
.endm

/* Enters the link in r11 from the top frame, in rcx, which is not the last. Then returns.
 * With `tail` it is a tail call. With `by_mode` it looks at Machine.mode, which is otherwise known to be 0.
 * With `journaled` it takes Link.journal_edge, and does not let the link remember its context. */
.macro ENTER tail, by_mode, refuse, journaled=0
    .set .Ledge, LINK_FAST_EDGE + \journaled * (LINK_JOURNAL_EDGE - LINK_FAST_EDGE)
.if \tail
    mov M(SP), %rdx
    add $8, %rdx
    cmp FRAME_OUTER_SP(%rcx), %rdx
    jne \refuse
    cmpl $FRAME_IS_CHAINED | FRAME_IS_WATCHED, FRAME_FLAGS(%rcx)
    ja \refuse
    mov %rdx, NEW(OUTER_SP)
    mov FRAME_RETURN_ADDRESS(%rcx), %rdx
    mov %rdx, NEW(RETURN_ADDRESS)
    mov $FRAME_IS_CHAINED << 32, %rdx
.else
    lea 8(%rsp), %rdx
    cmp FRAME_OUTER_SP(%rcx), %rdx
    jae \refuse
    mov %rdx, NEW(OUTER_SP)
    mov (%rsp), %rdx
    add $CALL_SIZE, %rdx
.endif
    mov %rdx, NEW(RESUME) /* and the flags */
    mov FRAME_CONTEXT(%rcx), %rdx
    cmp LINK_PARENT(%r11), %rdx
    jne 5f
1:  sub %r10, M(LEFT)
    jle 11f
.if \by_mode
    mov M(LIMIT), %rdx
    sub M(LEFT), %rdx
    mov %rdx, NEW(ENTERED)
    testb $MODE_FRAMES_ONLY, M(MODE)
    jnz 4f
    mov FRAME_CONTEXT(%rcx), %rdx
.endif
    CHARGE %rdx, 10f
    mov LINK_CHILD(%r11), %rdx
    incq CONTEXT_CALLS(%rdx)
2:  PUSH_FRAME \tail
.if \journaled
    JOURNAL_CALL
.endif
    USE_PLANE %rdx
    RESTORE
    ret

.if \by_mode
4:  mov LINK_CHILD(%r11), %rdx
    PUSH_FRAME \tail
    mov M(BASE), %r11
    RESTORE
    ret
.endif

    /* The link was last taken from another context, so the child is looked up in the trie (model/tree.h). */
5:  mov %rsi, M(RSI)
    mov .Ledge(%r11), %esi
    mov CONTEXT_CHILD(%rdx), %edx
6:  shl $CONTEXT_SHIFT, %rdx
    jz 9f
    add M(CONTEXTS), %rdx
    mov CONTEXT_PLANE(%rdx), %ecx
    shr $8, %ecx
    cmp .Ledge(%r11), %ecx
    je 7f
    mov %esi, %ecx
    and $1, %ecx
    shr %esi
    mov CONTEXT_SIBLING(%rdx,%rcx,4), %edx
    jmp 6b
7:  mov M(RSI), %rsi
    mov TOP, %rcx
    cmpb $CONTEXT_IS_LOOP, CONTEXT_PLANE(%rdx)
.if \tail || \by_mode || \journaled
    je \refuse
.else
    je 8f
.endif
    mov %rdx, LINK_CHILD(%r11)
    mov FRAME_CONTEXT(%rcx), %rdx
.if !\journaled
    mov %rdx, LINK_PARENT(%r11)
.endif
    jmp 1b

.if !\tail && !\by_mode && !\journaled
    /* Deep recursion: the loop counts the call, and control goes on in its target. */
8:  mov %rdx, LINK_CHILD(%r11)
    movq $0, LINK_PARENT(%r11)
    sub %r10, M(LEFT)
    jle 11f
    mov FRAME_CONTEXT(%rcx), %rdx
    CHARGE %rdx, 10f
    mov LINK_CHILD(%r11), %rdx
    incq CONTEXT_CALLS(%rdx)
    mov CONTEXT_CHILD(%rdx), %edx
    shl $CONTEXT_SHIFT, %rdx
    add M(CONTEXTS), %rdx
    jmp 2b
.endif
9:  mov M(RSI), %rsi
    jmp \refuse

10: mov FRAME_CONTEXT(%rcx), %rdx
    sub %r10, CONTEXT_SELF(%rdx)
11: add %r10, M(LEFT)
    jmp \refuse
.endm

.macro ENTER_IN_ANY_MODE tail, refuse
    mov TOP, %rcx
    cmp M(LAST), %rcx
    jae 3f
    ENTER \tail, 0, 13f
3:  testb $MODE_GENERAL, M(MODE)
    jnz \refuse
    cmp recorder + RECORDER_LAST(%rip), %rcx
    je \refuse
    ENTER \tail, 1, \refuse
13: cmpl $0, LINK_JOURNAL_EDGE(%r11)
    je \refuse
    cmpq $journal + JOURNAL_END, NEXT_ENTRY
    je \refuse
    mov TOP, %rcx
    ENTER \tail, 0, \refuse, 1
.endm

    .text

/* Called on the program's stack, with the site in r11. Copied code goes on with `call *Machine.next`. */
ROUTINE direct_call_indirect
    SAVE
    FIND_ROUTE .Lcall_unknown
    jmp .Lcall
.Lcall_unknown:
    RESTORE
    EXIT EXIT_CALL_UNKNOWN

/* Called on the program's stack, with the link in r11. Copied code goes on with a real call of the callee's
 * copy, so that the CPU predicts the return. This leaves the program's return address in r10, for the callee's
 * copy to put where that call has put its own. */
ROUTINE direct_call
    SAVE
.Lcall:
    ENTER_IN_ANY_MODE 0, .Lcall_refused
.Lcall_refused:
    RESTORE
    EXIT EXIT_CALL

/* Called on the tool's stack, with the link in r11 and the program's stack pointer in Machine.sp. */
ROUTINE direct_tail_call
    SAVE
.Ltail_call:
    ENTER_IN_ANY_MODE 1, .Ltail_call_refused
.Ltail_call_refused:
    movl $EXIT_JUMP, M(EXIT)
.Lexit_from_tool_stack:
    RESTORE
    movq $1f, (%rsp) /* a return keeps the CPU's own stack of calls in step */
    ret
1:  mov M(SP), %rsp
    jmp direct_exit

/* The same for Machine.jump and Machine.target. Copied code goes on with `jmp *Machine.next`. */
ROUTINE direct_tail_call_indirect
    SAVE
    mov M(JUMP), %r11d
    mov (%r11), %r11
    FIND_ROUTE 1f
    jmp .Ltail_call
1:  movl $EXIT_JUMP_UNKNOWN, M(EXIT)
    jmp .Lexit_from_tool_stack

/* Where an indirect jump goes if its target is not known to be in the same function. */
ROUTINE direct_jump_unknown
    mov %rsp, M(SP)
    mov M(TOOL_SP), %rsp
    call direct_tail_call_indirect
    mov M(SP), %rsp
    jmp *M(NEXT)

/* Goes to `other` unless the return to r11 is that of the frame in rcx. It overwrites r11. */
.macro CHECK_RETURN other
    cmp FRAME_RETURN_ADDRESS(%rcx), %r11
    jne \other
    lea 8(%rsp), %r11
    cmp FRAME_OUTER_SP(%rcx), %r11
    jne \other
.endm

/* Ends the frame in rcx, with all that are chained to it, if it is the one that the return in r11 ends. Its
 * resume point is in rdx. With `chained`, the top frame may be another. */
.macro LEAVE chained, by_mode
    CHECK_RETURN .Lreturn_refused
.if \by_mode
    mov M(LIMIT), %r11
    sub M(LEFT), %r11
    add %r10, %r11
    sub FRAME_ENTERED(%rcx), %r11
    cmp M(LONG_CALL), %r11
    jae .Lreturn_refused
    mov M(BASE), %r11
    testb $MODE_FRAMES_ONLY, M(MODE)
    jnz 2f
.endif
.if \chained
    mov TOP, %r11
    mov FRAME_CONTEXT(%r11), %r11
.else
    mov FRAME_CONTEXT(%rcx), %r11
.endif
    CHARGE %r11, .Lreturn_undone
    mov FRAME_CONTEXT - FRAME_SIZE(%rcx), %r11
    USE_PLANE %r11
2:  sub %r10, M(LEFT)
    sub $FRAME_SIZE, %rcx
    mov %rcx, TOP
.endm

/* Moves rcx down to the first frame that is not chained, and loads its resume point. It must have one. If it has
 * other flags, this goes to `flagged`. */
.macro FIND_HEAD_OF_CHAIN flagged
    add $FRAME_SIZE, %rcx
1:  sub $FRAME_SIZE, %rcx
    cmpl $FRAME_IS_CHAINED, FRAME_FLAGS(%rcx)
    je 1b
    ja \flagged
    mov FRAME_RESUME(%rcx), %edx
    test %edx, %edx
    jz .Lreturn_refused
.endm

/* Jumped to in place of a return, with the return address in r11. It ends in a real return to the frame's resume
 * point, with the return address in r10 so that the code there can put it back in its slot. */
ROUTINE direct_return
    SAVE
    mov TOP, %rcx
    cmpb $0, M(MODE)
    jne .Lreturn_by_mode
    mov FRAME_RESUME(%rcx), %rdx /* and the flags above it */
    dec %rdx
    cmp $0x7fffffff, %rdx
    jae .Lreturn_chained
    inc %rdx
    LEAVE 0, 0
.Lresume:
    mov (%rsp), %r10
LABEL direct_resume_store
    mov %rdx, (%rsp)
    RESTORE
LABEL direct_just_return
    ret

.Lreturn_chained:
    FIND_HEAD_OF_CHAIN .Lreturn_flagged
    LEAVE 1, 0
    jmp .Lresume

    /* If the frame in rcx is journaled, and this is its return, it gets its entry. It is then no longer watched,
     * and the return goes on down the chain. */
.Lreturn_flagged:
    mov FRAME_FLAGS(%rcx), %edx
    and $~FRAME_IS_CHAINED, %edx
    cmp $FRAME_IS_WATCHED, %edx
    jne .Lreturn_refused
    mov FRAME_FUNCTION(%rcx), %rdx
    cmpl $FUNCTION_JOURNALS_RETURNS, FUNCTION_JOURNALING(%rdx)
    jne .Lreturn_refused
    mov (%rsp), %r11
    CHECK_RETURN .Lreturn_refused
    cmpq $journal + JOURNAL_END, NEXT_ENTRY
    je .Lreturn_refused
    ADD_ENTRY
    add %r10, ENTRY_CLOCK(%r11)
    mov FRAME_CONTEXT - FRAME_SIZE(%rcx), %rdx
    mov %rdx, ENTRY_CALLER(%r11)
    COPY M(RAX), ENTRY_VALUES(%r11)
    andl $~FRAME_IS_WATCHED, FRAME_FLAGS(%rcx)
    mov (%rsp), %r11
    jmp .Lreturn_chained

.Lreturn_by_mode:
    testb $MODE_GENERAL, M(MODE)
    jnz .Lreturn_refused
    FIND_HEAD_OF_CHAIN .Lreturn_refused
    LEAVE 1, 1
    jmp .Lresume

.Lreturn_undone:
    mov TOP, %rcx
    mov FRAME_CONTEXT(%rcx), %rdx
    sub %r10, CONTEXT_SELF(%rdx)
.Lreturn_refused:
    RESTORE
    EXIT EXIT_RETURN

/* The end of a return that C has followed. Machine.next is the resume point. */
ROUTINE direct_resume
    SAVE
    mov M(NEXT), %rdx
    jmp .Lresume

/* Where direct_resume_store goes on if it faults. A return only reads the stack, so that is not the program's
 * fault. */
ROUTINE direct_resume_read_only
    add $RESUME_STORE_SIZE, %rdx
    mov %rdx, M(NEXT)
    add $8, %rsp
    RESTORE
    jmp *M(NEXT)

    .section .note.GNU-stack, "", @progbits
