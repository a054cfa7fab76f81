/* A Lua 5.4 module that puts Lua functions into ctrace's tree: `lua5.4 -l ctrace script.lua`.
 *
 * Lua runs many Lua calls in one native frame of its interpreter loop, and tells of each through a hook that
 * is some native calls further in. So the hook finds the loop's frame in a call trace and pushes its label
 * there. An error or a yield unwinds that frame, which ends its labels. Outside ctrace the module does
 * nothing. */
#include <ctrace.h>
#include <lauxlib.h>
#include <lua.h>
#include <stdbool.h>
#include <string.h>

enum { HOOK_DEPTH = 8, CALLS_AND_RETURNS = LUA_MASKCALL | LUA_MASKRET };

static uint32_t loop_id;

typedef struct {
    uintptr_t stack; /* 0 if the hook was not called from the loop */
    bool has_label;
} Loop;

static Loop find_loop(void)
{
    CtraceFrame frames[HOOK_DEPTH];
    long depth = CTRACE_GET_CALL_TRACE(frames, HOOK_DEPTH, CTRACE_TRACE_CURRENT);
    for (long i = 1; i < depth; i++)
        if (frames[i].id == loop_id || frames[i].kind == CTRACE_FRAME_LABEL)
            return (Loop){frames[i].stack, frames[i].kind == CTRACE_FRAME_LABEL};
    return (Loop){0, false};
}

/* Lua names a function after the variable that it was called through, and a tail call has none. So a function
 * keeps the name of its first call, in a table keyed by where it is defined. */
static void push_label(lua_State *lua, lua_Debug *call, Loop loop, bool is_call)
{
    lua_getinfo(lua, "S", call);
    lua_rawgetp(lua, LUA_REGISTRYINDEX, &loop_id);
    const char *place = lua_pushfstring(lua, "%s:%d", call->short_src, call->linedefined);
    if (lua_getfield(lua, -2, place) == LUA_TNIL) {
        lua_pop(lua, 1);
        lua_getinfo(lua, "n", call);
        const char *unnamed = call->linedefined ? "function" : "chunk";
        lua_pushfstring(lua, "%s (%s)", call->name ? call->name : unnamed, place);
        lua_pushvalue(lua, -1);
        lua_setfield(lua, -4, place);
    }
    const char *name = lua_tostring(lua, -1), *file = call->source[0] == '@' ? call->source + 1 : NULL;
    if (is_call)
        CTRACE_LABEL_PUSH_AT(loop.stack, name, file, call->linedefined);
    else
        CTRACE_LABEL_RESUME_AT(loop.stack, name, file, call->linedefined);
    lua_pop(lua, 3);
}

static bool is_lua_function(lua_State *lua, lua_Debug *call)
{
    return lua_getinfo(lua, "S", call) && strcmp(call->what, "C") != 0;
}

/* A resumed coroutine goes on in a new frame of the loop, and no hook tells of the calls that are open in it.
 */
static void resume_labels(lua_State *lua)
{
    Loop loop = find_loop();
    if (!loop.stack || loop.has_label)
        return;
    lua_Debug call;
    int levels = 0;
    while (lua_getstack(lua, levels, &call) && is_lua_function(lua, &call))
        levels++;
    while (levels-- && lua_getstack(lua, levels, &call))
        push_label(lua, &call, loop, false);
}

static void hook(lua_State *lua, lua_Debug *call)
{
    if (call->event == LUA_HOOKCOUNT) {
        lua_sethook(lua, hook, CALLS_AND_RETURNS, 0);
        resume_labels(lua);
    } else if (!is_lua_function(lua, call)) {
        /* A C function has a native frame. It may have yielded, so look again at the next Lua instruction. */
        if (call->event == LUA_HOOKRET && lua_isyieldable(lua))
            lua_sethook(lua, hook, CALLS_AND_RETURNS | LUA_MASKCOUNT, 1);
    } else {
        Loop loop = find_loop();
        if (call->event != LUA_HOOKCALL && loop.has_label)
            CTRACE_LABEL_POP();
        if (call->event != LUA_HOOKRET && loop.stack)
            push_label(lua, call, loop, true);
    }
}

/* The loop has no name in a stripped interpreter. It is the innermost frame that the hooks for the call and
 * the return of one function have in common. */
static void calibrate(lua_State *lua, lua_Debug *call)
{
    static CtraceFrame at_call[HOOK_DEPTH], at_return[HOOK_DEPTH];
    static long call_depth, return_depth, whole_at_call;
    (void)lua;
    long whole = CTRACE_GET_CALL_TRACE(NULL, 0, CTRACE_TRACE_CURRENT);
    if (call->event == LUA_HOOKCALL) {
        whole_at_call = whole;
        call_depth = CTRACE_GET_CALL_TRACE(at_call, HOOK_DEPTH, CTRACE_TRACE_CURRENT);
        return;
    }
    return_depth = CTRACE_GET_CALL_TRACE(at_return, HOOK_DEPTH, CTRACE_TRACE_CURRENT);
    for (long i = call_depth - 1; i >= 0; i--) {
        long same_level = i + whole - whole_at_call;
        if (same_level >= return_depth)
            continue;
        if (same_level < 0 || at_call[i].id != at_return[same_level].id)
            return;
        loop_id = at_call[i].id;
    }
}

int luaopen_ctrace(lua_State *lua)
{
    if (CTRACE_GET_CALL_TRACE(NULL, 0, CTRACE_TRACE_CURRENT) < 0)
        return 0;
    lua_newtable(lua);
    lua_rawsetp(lua, LUA_REGISTRYINDEX, &loop_id);

    luaL_loadstring(lua, "return");
    lua_sethook(lua, calibrate, CALLS_AND_RETURNS, 0);
    lua_call(lua, 0, 0);
    lua_sethook(lua, hook, CALLS_AND_RETURNS, 0);
    return 0;
}
