// Compiled afresh by scripts/check/llvm-fixtures, for several targets, so it includes no header.
namespace tally {
struct Counter {
    virtual ~Counter() {}
    virtual long count() const = 0;
};

template <typename T, int Step = 1> struct Stepper final : virtual Counter {
    static inline T start = T(3);
    T steps = start;
    long count() const override { return long(steps * Step); }
};

enum class Fault : unsigned long long { None, All = ~0ull };
thread_local int depth;

struct Guard {
    Guard() { __atomic_add_fetch(&depth, 1, __ATOMIC_ACQ_REL); }
    ~Guard() { --depth; }
};
} // namespace tally

using namespace tally;
using Lanes = float __attribute__((vector_size(16)));
void report(const Counter &, long (Counter::*)() const);

Lanes blend(Lanes a, Lanes b) { return __builtin_shufflevector(a, b, 0, 5, 2, 7) * a; }

long run(int rounds) try {
    Guard guard;
    static Stepper<double, 2> shared;
    auto once = [&] { report(shared, &Counter::count); };
    for (int round = 0; round < rounds; ++round)
        once();
    return Stepper<short>().count();
} catch (Fault fault) {
    return fault == Fault::All;
} catch (...) {
    throw;
}
