#include "gates/replay/watchdog.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <vector>

#include "core/base/error.hpp"

namespace acrender::gates {

namespace {

constexpr std::array<int, 8> watched_signals = {SIGSEGV, SIGABRT, SIGBUS, SIGILL,
                                                SIGFPE,  SIGTRAP, SIGINT, SIGTERM};
constexpr int driver_exit = -1;  // in place of a signal
constexpr int run_broke = static_cast<int>(base::ExitCode::run_broke);
constexpr unsigned salvage_seconds = 10;

// Signal handlers take no arguments, so this is global.
struct Shared {
    sem_t wake{};
    std::atomic<bool> armed = false;
    std::atomic<int> cause = 0;
    std::atomic<int> crashed_thread = 0;
    std::array<struct sigaction, watched_signals.size()> previous{};
    std::mutex mutex;
    std::vector<const Activity*> activities;  // the oldest first
};
Shared shared;

bool is_request(int signal) { return signal == SIGINT || signal == SIGTERM; }

// The heap may be damaged or locked, so the salvage gets a deadline.
void start_deadline() {
    std::signal(SIGALRM, [](int) { _exit(run_broke); });
    alarm(salvage_seconds);
}

void on_signal(int signal) {
    int none = 0;
    if (shared.cause.compare_exchange_strong(none, signal)) {
        shared.crashed_thread = gettid();
        start_deadline();
        sem_post(&shared.wake);
    }
    while (!is_request(signal)) pause();
}

// A call to exit() uses up one handler, and several threads may call it at once.
bool catch_exit() {
    constexpr int most_threads = 256;
    for (int i = 0; i < most_threads; ++i) {
        if (std::atexit([] {
                if (shared.armed) on_signal(driver_exit);
            }) != 0)
            return false;
    }
    return true;
}

// exit() destroys its thread's variables before it runs any handler, so this stops it before globals are
// gone, and before glibc's list of handlers is freed twice by two threads. A thread that simply ends has no
// activity left. catch_exit() is for the driver's own threads.
struct ExitTrap {
    ~ExitTrap() {
        std::unique_lock lock(shared.mutex);
        const bool busy = std::any_of(shared.activities.begin(), shared.activities.end(),
                                      [](const Activity* activity) { return activity->thread == gettid(); });
        lock.unlock();
        if (busy && shared.armed) on_signal(driver_exit);
    }
};

// Lets the handler run after this thread has overflowed its stack.
class SignalStack {
public:
    SignalStack() {
        stack_t stack{};
        if (sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
        memory_.resize(std::size_t{64} << 10);
        stack = {.ss_sp = memory_.data(), .ss_flags = 0, .ss_size = memory_.size()};
        sigaltstack(&stack, nullptr);
    }
    SignalStack(const SignalStack&) = delete;
    SignalStack& operator=(const SignalStack&) = delete;
    ~SignalStack() {
        const stack_t off = {.ss_sp = nullptr, .ss_flags = SS_DISABLE, .ss_size = 0};
        if (!memory_.empty()) sigaltstack(&off, nullptr);
    }

private:
    std::vector<char> memory_;
};

// Text that is built without the heap.
class Message {
public:
    void add(std::string_view text) {
        for (const char letter : text.substr(0, text_.size() - size_ - 1)) {
            text_.at(size_++) = static_cast<unsigned char>(letter) < 0x20 ? ' ' : letter;
        }
    }
    const char* text() const { return text_.data(); }

private:
    std::array<char, 2048> text_{};
    std::size_t size_ = 0;
};

// A crash on a thread of the driver's own could come from any frame in flight.
void add_activities(Message& message, int thread) {
    const auto& all = shared.activities;
    const bool own =
        std::any_of(all.begin(), all.end(), [&](const Activity* item) { return item->thread == thread; });
    std::string_view last;
    for (const Activity* activity : all) {
        if ((own && activity->thread != thread) || activity->text == last) continue;
        message.add(last.empty() ? " during " : " or ");
        message.add(last = activity->text);
    }
}

// Returns false if all is well.
bool diagnose(Message& message, int cause, std::chrono::duration<double> timeout) {
    const std::lock_guard guard(shared.mutex);
    std::array<char, 96> text{};
    int thread = shared.crashed_thread;
    if (cause == driver_exit) {
        message.add("the driver ended the process");
    } else if (cause != 0) {
        std::snprintf(text.data(), text.size(), "the run %s (SIG%s)",
                      is_request(cause) ? "was stopped" : "crashed", sigabbrev_np(cause));
    } else if (!shared.activities.empty() &&
               std::chrono::steady_clock::now() - shared.activities.front()->start > timeout) {
        std::snprintf(text.data(), text.size(), "the device gave no answer for %g s", timeout.count());
        thread = shared.activities.front()->thread;
    } else {
        return false;
    }
    message.add(text.data());
    add_activities(message, thread);
    message.add(cause == 0 ? ". If it is only slow, raise --timeout." : ".");
    return true;
}

}  // namespace

Activity::Activity(std::string description)
    : text(std::move(description)), start(std::chrono::steady_clock::now()), thread(gettid()) {
    thread_local const SignalStack stack;
    thread_local const ExitTrap trap;
    const std::lock_guard guard(shared.mutex);
    shared.activities.push_back(this);
}

Activity::~Activity() {
    const std::lock_guard guard(shared.mutex);
    std::erase(shared.activities, this);
}

Watchdog::Watchdog(double timeout_seconds, Salvage salvage)
    : timeout_(timeout_seconds), salvage_(std::move(salvage)) {
    static const bool catches_exit = catch_exit();
    if (!catches_exit || shared.armed.exchange(true))
        base::fail_run("only one run at a time can be watched.");
    sem_init(&shared.wake, 0, 0);
    thread_ = std::thread([this] { watch(); });
    struct sigaction action {};
    action.sa_handler = on_signal;
    action.sa_flags = SA_ONSTACK | SA_RESTART;
    for (std::size_t i = 0; i < watched_signals.size(); ++i) {
        sigaction(watched_signals.at(i), nullptr, &shared.previous.at(i));
        if (shared.previous.at(i).sa_handler != SIG_IGN) sigaction(watched_signals.at(i), &action, nullptr);
    }
}

Watchdog::~Watchdog() {
    for (std::size_t i = 0; i < watched_signals.size(); ++i)
        sigaction(watched_signals.at(i), &shared.previous.at(i), nullptr);
    shared.armed = false;
    sem_post(&shared.wake);
    thread_.join();
    sem_destroy(&shared.wake);
}

void Watchdog::watch() const {
    Message message;
    int cause = 0;
    for (;;) {
        timespec until{};
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += 200'000'000;
        until.tv_sec += until.tv_nsec / 1'000'000'000;
        until.tv_nsec %= 1'000'000'000;
        sem_timedwait(&shared.wake, &until);
        const bool armed = shared.armed;
        cause = shared.cause;
        if (diagnose(message, cause, timeout_)) break;
        if (!armed) return;
    }
    start_deadline();
    for (const char* part : {"acrender: ", message.text(), "\n"}) {
        if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
    }
    try {
        if (salvage_) salvage_(message.text());
    } catch (const std::exception& error) {
        std::fprintf(stderr, "acrender: the finished results could not be saved: %s\n",
                     base::without_controls(error.what()).c_str());
    }
    if (is_request(cause)) {
        std::signal(cause, SIG_DFL);
        std::raise(cause);
    }
    _exit(run_broke);
}

}  // namespace acrender::gates
