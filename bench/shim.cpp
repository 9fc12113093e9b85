#include "shim.h"

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

namespace
{

constexpr double seconds_for_a_case = 1;
constexpr int min_repetitions = 3;
int repetitions = 21;
bool limits_slow_cases = false;

int repetitions_for(double seconds)
{
    const double affordable = std::max<double>(min_repetitions, seconds_for_a_case / seconds);
    return limits_slow_cases && affordable < repetitions ? static_cast<int>(affordable)
                                                         : repetitions;
}

class Case : public benchmark::Fixture
{
  public:
    Case(const std::string &name, const timed *one) : one(one) { SetName(name.c_str()); }

    void BenchmarkCase(benchmark::State &state) override
    {
        while (state.KeepRunning())
            benchmark::DoNotOptimize(one->run(one->data));
    }

  private:
    const timed *one;
};

class MedianReporter : public benchmark::BenchmarkReporter
{
  public:
    explicit MedianReporter(timed *const *cases) : cases(cases) {}
    bool ReportContext(const Context & /*context*/) override { return true; }

    void ReportRuns(const std::vector<Run> &runs) override
    {
        for (const Run &run : runs)
            if (run.aggregate_name == "median" || run.repetitions == 1) {
                timed *one = cases[std::stoul(run.run_name.function_name)];
                one->seconds = run.GetAdjustedRealTime() / static_cast<double>(one->repeats);
            }
    }

  private:
    timed *const *cases;
};

} // namespace

void shim_begin(int *argc, char **argv)
{
    static std::string defaults[] = {"--benchmark_enable_random_interleaving=true",
                                     "--benchmark_min_time=0.02"};
    static std::vector<char *> arguments(argv, argv + *argc);
    // Google Benchmark has no call that gives this flag's value.
    const std::string prefix = "--benchmark_repetitions=";
    for (const std::string argument : arguments)
        if (argument.rfind(prefix, 0) == 0)
            repetitions = std::stoi(argument.substr(prefix.size()));
    for (std::string &flag : defaults)
        arguments.insert(arguments.begin() + 1, flag.data());
    *argc = static_cast<int>(arguments.size());
    benchmark::Initialize(argc, arguments.data());
    std::copy_n(arguments.begin(), *argc, argv);
}

void shim_limit_slow_cases(bool limits) { limits_slow_cases = limits; }

void shim_measure(timed *const *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        timed *one = cases[i];
        const auto start = std::chrono::steady_clock::now();
        one->answer = one->run(one->data);
        const std::chrono::duration<double> first_run = std::chrono::steady_clock::now() - start;
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
        benchmark::internal::RegisterBenchmarkInternal(new Case(std::to_string(i), one))
            ->Repetitions(repetitions_for(first_run.count()))
            ->UseRealTime()
            ->Unit(benchmark::kSecond);
    }
    MedianReporter reporter(cases); // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): likewise
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
}
