/* Each coroutine calls `step` as often as its argument says, once it is resumed. */
#include <coroutine>
#include <cstdlib>

volatile long sink;

__attribute__((noinline)) void step() { sink = 0; }

struct Task {
    struct promise_type {
        Task get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() {}
    };
    std::coroutine_handle<> handle;
};

#define STEPS(count) for (long i = 0; i < count; i++) { step(); co_await std::suspend_always{}; }

namespace app {
Task handle(long count) { STEPS(count) }
Task handle_more(long count) { STEPS(count) }
struct Server {
    Task serve(long count, const char *) const { STEPS(count) }
};
template <class T> Task generic(T count) { STEPS(count) }
}

__attribute__((noinline)) void drive(Task task)
{
    while (!task.handle.done())
        task.handle.resume();
    task.handle.destroy();
}

int main(int, char **arguments)
{
    app::Server server;
    drive(app::handle(atol(arguments[1])));
    drive(app::handle_more(20));
    drive(server.serve(300, ""));
    drive(app::generic(4000));
}
