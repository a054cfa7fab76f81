#include "tool/code/patterns.h"

#include "tool/code/names.h"
#include "tool/run/features.h"
#include "tool/run/state.h"
#include "pub_tool_libcproc.h"
#include "pub_tool_seqmatch.h"

#include "common/coroutine_body.h"
#include "common/nearest.h"
#include "common/symbol.h"

enum { MOST_OTHER_NAMES = 3, MOST_SHARED_NOTED = 5 };

static Texts shared_code;
static bool *matched; /* by pattern */
static bool is_forked, others_ran;

static void act(const Pattern *pattern, Function *function)
{
    if (pattern->action == PATTERN_CALLERS)
        function->callers = pattern->number;
    else if (pattern->action == PATTERN_RECURSIONS)
        function->recursions = pattern->number;
    else if (pattern->action == PATTERN_SKIP_FUNCTION || pattern->action == PATTERN_SKIP_OBJECT)
        function->skipped = true;
    else
        function->watched |= 1U << pattern->action;
}

static const char *subject(const Pattern *pattern, const Function *function)
{
    return pattern->action == PATTERN_SKIP_OBJECT ? function->object->path : function->name;
}

static bool prints_as(const char *name, const char *printed)
{
    uint8_t *parts = host_allocate(VG_(strlen)(name) + 1);
    symbol_parse(name, parts);
    bool does = symbol_prints_as(name, parts, printed);
    host_release(parts);
    return does;
}

/* --collect-in takes a function's name for its body too, if it is an async function or a coroutine. */
static bool names_owner(const char *name, const char *glob)
{
    char *owner = host_allocate(VG_(strlen)(name) + 1);
    bool does =
        coroutine_body_owner(name, owner) && (VG_(string_match)(glob, owner) || prints_as(owner, glob));
    host_release(owner);
    return does;
}

/* Whether the glob matches the bare name: without parameters, template arguments or a clone's suffix. */
static bool matches_bare(const char *name, const char *glob)
{
    uint8_t *parts = host_allocate(VG_(strlen)(name) + 1);
    symbol_parse(name, parts);
    symbol_select(name, parts, SYMBOL_NAME, (char *)parts);
    bool does = VG_(string_match)(glob, (char *)parts);
    host_release(parts);
    return does;
}

static bool matches_name(const Pattern *pattern, const char *name)
{
    return VG_(string_match)(pattern->glob, name) || prints_as(name, pattern->glob) ||
           (pattern->action == PATTERN_COLLECT && names_owner(name, pattern->glob)) ||
           (pattern->action == PATTERN_TRACE && matches_bare(name, pattern->glob));
}

static bool matches_any_name(const Pattern *pattern, const Function *function)
{
    for (size_t i = 0; i < function->aliases.count; i++)
        if (matches_name(pattern, function->aliases.items[i]))
            return true;
    return matches_name(pattern, function->name);
}

static bool matches(const Pattern *pattern, const Function *function)
{
    if (pattern->action == PATTERN_SKIP_OBJECT)
        return VG_(string_match)(pattern->glob, function->object->path);
    if (matches_any_name(pattern, function) ||
        VG_(string_match)(pattern->glob, names_as_in_callgrind(function)))
        return true;
    if (!names_might_match(function, pattern->glob))
        return false;
    names_settle();
    return matches_any_name(pattern, function);
}

/* Names that begin with an underscore are a library's own for the same function, as __libc_malloc is. */
static bool is_another_function(const Pattern *pattern, const char *name)
{
    return *name != '_' && !VG_(strstr)(name, ".localalias") && !matches_name(pattern, name);
}

/* A compiler or linker may fold identical functions into one, whose calls can no longer be told apart. `own`
 * and the function's first `alias_count` aliases are the names of its symbols. */
static void note_shared_code(const Pattern *pattern, const Function *function, const char *own,
                             size_t alias_count)
{
    char *text = NULL;
    for (size_t i = 0, count = 0; i <= alias_count && count <= MOST_OTHER_NAMES; i++) {
        const char *name = i ? function->aliases.items[i - 1] : own;
        if (!is_another_function(pattern, name))
            continue;
        char *start = text;
        text = start ? core_format("%s, %s", start, count < MOST_OTHER_NAMES ? name : "...")
                     : core_format("%s also matches %s", pattern->argument, name);
        host_release(start);
        count++;
    }
    if (text) {
        core_warn("%s: the code is the same, so calls by each name count", text);
        array_push(&shared_code, text);
    }
}

const Texts *patterns_shared_code(void)
{
    return &shared_code;
}

void patterns_apply(Function *function)
{
    /* Matching may add readable forms of these names. */
    const char *own = function->name;
    size_t alias_count = function->aliases.count;
    function->callers = options.separate_callers;
    function->recursions = options.separate_recursions;
    for (size_t i = 0; i < options.patterns.count; i++) {
        const Pattern *pattern = options.patterns.items[i];
        if (!matches(pattern, function))
            continue;
        matched[i] = true;
        act(pattern, function);
        if (alias_count && WATCH_PATTERNS & 1U << pattern->action && shared_code.count < MOST_SHARED_NOTED)
            note_shared_code(pattern, function, own, alias_count);
    }
    if (!function->recursions)
        function->recursions = 1;
    FEATURES_CALL(function_named, function);
}

static void start(void)
{
    matched = host_allocate(options.patterns.count + 1);
    for (size_t i = 0; options.matched && options.matched[i] && i < options.patterns.count; i++)
        matched[i] = options.matched[i] == '1';
}

static void warn_unmatched(const Pattern *pattern)
{
    names_settle();
    Nearest nearest = {.glob = pattern->glob};
    bool any_ran = false;
    for (size_t i = 0; i < recorder.code.functions.count; i++) {
        const Function *function = recorder.code.functions.items[i];
        if (function->kind == FUNCTION_CODE || function->kind == FUNCTION_GENERATED) {
            nearest_consider(&nearest, subject(pattern, function));
            any_ran = true;
        }
    }
    bool is_object = pattern->action == PATTERN_SKIP_OBJECT;
    bool has_relatives = others_ran || (uint64_t)VG_(getpid)() != options.first_pid;
    const char *reason = !any_ran        ? ": instrumentation was never on"
                         : nearest.count ? ". A pattern must match the whole name; the nearest are:"
                         : is_object     ? ""
                                         : ". One that is inlined, or has no symbol, cannot match";
    core_warn("%s matched no %s that ran%s%s", pattern->argument, is_object ? "object" : "function",
              has_relatives ? " in this process" : "", reason);
    for (size_t i = 0; i < nearest.count; i++)
        core_warn("    %s", nearest.best[i].name);
}

/* A forked child leaves the warnings to its parent. */
static void finish(void)
{
    for (size_t i = 0; i < options.patterns.count && !is_forked; i++)
        if (!matched[i])
            warn_unmatched(options.patterns.items[i]);
}

static void after_fork_in_parent(void)
{
    others_ran = true;
}

static void after_fork_in_child(ThreadId tid)
{
    (void)tid;
    is_forked = true;
}

static void before_exec(void)
{
    /* There is one digit too many, since an option's value may not be empty. */
    char *digits = host_allocate(options.patterns.count + 2);
    for (size_t i = 0; i <= options.patterns.count; i++)
        digits[i] = matched[i] ? '1' : '0';
    options_hand_on("--ctrace-matched", "%s", digits);
    host_release(digits);
}

const Feature patterns_feature = {
    .start = start,
    .finish = finish,
    .after_fork_in_parent = after_fork_in_parent,
    .after_fork_in_child = after_fork_in_child,
    .before_exec = before_exec,
};
