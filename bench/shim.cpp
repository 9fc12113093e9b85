#include "shim.h"

#include <algorithm>
#include <string>
#include <vector>

#include <benchmark/benchmark.h>

namespace
{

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
                                     "--benchmark_repetitions=21", "--benchmark_min_time=0.02"};
    static std::vector<char *> arguments(argv, argv + *argc);
    for (std::string &flag : defaults)
        arguments.insert(arguments.begin() + 1, flag.data());
    *argc = static_cast<int>(arguments.size());
    benchmark::Initialize(argc, arguments.data());
    std::copy_n(arguments.begin(), *argc, argv);
}

void shim_measure(timed *const *cases, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        timed *one = cases[i];
        one->answer = one->run(one->data);
        // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the registry owns it
        benchmark::internal::RegisterBenchmarkInternal(new Case(std::to_string(i), one))
            ->UseRealTime()
            ->Unit(benchmark::kSecond);
    }
    MedianReporter reporter(cases); // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks): likewise
    benchmark::RunSpecifiedBenchmarks(&reporter);
    benchmark::ClearRegisteredBenchmarks();
}
