/* Valgrind's basic types, and the functions of its core that no installed header declares. The core is
 * linked into the tool, and these are the same from 3.19 to 3.27. configure checks that it has each one. */
#ifndef TOOL_CORE_H
#define TOOL_CORE_H

#include "pub_tool_basics.h"
#include "pub_tool_vki.h"
#include "pub_tool_xarray.h"
#include "pub_tool_debuginfo.h"
#include "pub_tool_libcbase.h"
#include "pub_tool_libcprint.h"
#include "pub_tool_options.h"

#include "model/host.h"

/* The linker reaches these with the core's own names. */
SysRes VG_(do_syscall)(UWord number, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord, RegWord);
extern HChar *VG_(name_of_launcher);
SysRes VG_(pread)(Int fd, void *buffer, Int count, OffT offset);
SysRes VG_(am_mmap_anon_float_valgrind)(SizeT size);
const HChar *VG_(strerror)(UWord error);
const HChar *VG_(signame)(Int signal);
UWord VG_(register_stack)(Addr start, Addr end);
void VG_(deregister_stack)(UWord id);
Bool VG_(am_addr_is_in_extensible_client_stack)(Addr address);
Bool VG_(extend_stack)(ThreadId tid, Addr address);
void *VG_(get_ThreadState)(ThreadId tid);
Bool VG_(is_exiting)(ThreadId tid);
void VG_(release_BigLock)(ThreadId tid, int status, const HChar *who);
void VG_(acquire_BigLock)(ThreadId tid, const HChar *who);
enum { CORE_STATUS_YIELDING = 4 }; /* of a thread that could run but lets others */
void VG_(poll_signals)(ThreadId tid);
SysRes VG_(do_sys_sigprocmask)(ThreadId tid, Int how, vki_sigset_t *set, vki_sigset_t *old);
SysRes VG_(do_sys_sigaction)(Int signal, const vki_sigaction_toK_t *action, vki_sigaction_fromK_t *old);
SysRes VG_(mk_SysRes_Error)(UWord error);
SysRes VG_(mk_SysRes_Success)(UWord result);
extern Int VG_(fd_soft_limit);
Int VG_(safe_fd)(Int fd);
UInt VG_(get_bbs_translated)(void);
Bool VG_(should_we_trace_this_child)(const HChar *path, const HChar **arguments);
void VG_(demangle)(Bool cxx, Bool z, const HChar *name, const HChar **result);
/* Safe wherever no translation is running or about to: in requests and around system calls. */
void VG_(discard_translations)(Addr start, ULong size, const HChar *who);
void VG_(invalidate_icache)(void *start, SizeT size);
/* Descriptors from this one on are the core's own. */
extern Int VG_(fd_hard_limit);
extern Bool VG_(clo_trace_syscalls);
extern Bool VG_(clo_demangle);
extern Bool VG_(clo_read_inline_info);
extern const HChar *VG_(clo_extra_debuginfo_path);
/* The core's reader of debug information, which code/core_reader.c patches. */
ULong VG_(di_notify_mmap)(Addr address, Bool may_be_own, Int descriptor);
Bool VG_(am_notify_mprotect)(Addr start, SizeT size, UInt protection);
UInt VG_(get_StackTrace_wrk)(ThreadId tid, Addr *addresses, UInt capacity, Addr *sps, Addr *fps,
                             const void *registers, Addr stack_top);
Int ML_(img_strcmp_c)(void *image, ULong offset, const HChar *text);
UChar ML_(img_get_UChar)(void *image, ULong offset);
extern XArray *VG_(clo_req_tsyms); /* the values of --require-text-symbol */
/* What choosing an engine and running copied code need. */
extern VexControl vex_control; /* the settings that VEX is using, copied from the core's at first */
Bool remote_connected(void);   /* with a debugger */
extern Bool VG_(clo_sigill_diag);
extern Word VG_(clo_valgrind_stacksize);
extern UInt VG_(clo_num_transtab_sectors);
extern Int VG_(clo_vgdb);
extern Int VG_(clo_smc_check);
enum { CORE_DEBUGS_FULLY = 2 };
enum { CORE_CHECKS_NONE, CORE_CHECKS_STACK, CORE_CHECKS_ALL, CORE_CHECKS_NON_FILE };
Addr VG_(redir_do_lookup)(Addr address, Bool *is_wrapped);
void VG_(am_set_segment_hasT)(Addr address);
void VG_(add_to_transtab)(const VexGuestExtents *extents, Addr address, Addr code, UInt size,
                          Bool checks_itself, Int counter_offset, UInt instructions);

/* The core fills the whole of each thread's stack with a pattern, a megabyte by default. This gives the
 * memory of the calling thread's back to the system. */
void core_release_unused_stack(void);

static inline SysRes core_syscall(UWord number, UWord first, UWord second, UWord third, UWord fourth)
{
    return VG_(do_syscall)(number, first, second, third, fourth, 0, 0, 0, 0);
}

static inline void core_discard_all(void)
{
    VG_(discard_translations)(VKI_PAGE_SIZE, UINTPTR_MAX - VKI_PAGE_SIZE, "ctrace");
}

/* A formatted text, to be given back with host_release. */
char *core_format(const char *format, ...) PRINTF_CHECK(1, 2);
char *core_vformat(const char *format, va_list arguments) PRINTF_CHECK(1, 0);
/* The same with control characters escaped. */
char *core_format_escaped(const char *format, va_list arguments) PRINTF_CHECK(1, 0);

/* Copies as many whole UTF-8 characters as fit, and a zero. `text` need not end within `size` bytes. */
void core_copy_text(char *buffer, SizeT size, const char *text);

/* Whether the tool can touch the program's memory there without a fault. */
bool core_is_readable(Addr start, SizeT size);
bool core_is_writable(Addr start, SizeT size);
/* Whether a whole zero-terminated text of at most `limit` bytes can be read there. */
bool core_is_text(Addr start, SizeT limit);

/* Prints "ctrace: " and a line, even under -q. Control characters, which users' text may hold, are escaped.
 */
void core_warn(const char *format, ...) PRINTF_CHECK(1, 2);

#endif
