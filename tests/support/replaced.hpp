// Makes a driver behave like another, through the backends' tables of entry points.
#pragma once

#include <utility>

namespace acrender::test {

// While it lives, `slot` points at `body`, which takes the real function and then the call's arguments.
// `body` is a lambda without captures.
template <class Result, class... Arguments>
class Replaced {
public:
    using Function = Result (*)(Arguments...);

    template <class Body>
    Replaced(Function& slot, Body) : slot_(slot), real_(std::exchange(slot, wrap<Body>(slot))) {}
    Replaced(const Replaced&) = delete;
    Replaced& operator=(const Replaced&) = delete;
    ~Replaced() { slot_ = real_; }

    template <class Body>
    static Function wrap(Function function) {
        static Function real;
        real = function;
        return [](Arguments... arguments) -> Result { return Body{}(real, arguments...); };
    }

private:
    Function& slot_;
    Function real_;
};

template <class Result, class... Arguments, class Body>
auto wrapped(Result (*function)(Arguments...), Body) {
    return Replaced<Result, Arguments...>::template wrap<Body>(function);
}

}  // namespace acrender::test
