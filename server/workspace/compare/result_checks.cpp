#include "server/workspace/compare/result_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "server/worker/wire.h"

namespace warpsight {

std::optional<Error> check_results(std::span<KernelComparison> pairs, const RunnableSource& before,
                                   const RunnableSource& after, const ResultOptions& options,
                                   bool only_changed) {
  std::vector<KernelComparison*> whole;
  std::array<std::vector<const KernelReport*>, 2> kernels;
  for (KernelComparison& pair : pairs) {
    if (!pair.before || !pair.after) continue;
    // Other instantiations stand for it.
    const auto is_spare = [](const KernelReport& kernel) {
      return std::ranges::count(kernel.gaps, GapKind::InstantiationLimit, &Gap::kind) > 0;
    };
    if (only_changed && is_spare(*pair.before) && is_spare(*pair.after)) continue;
    whole.push_back(&pair);
    kernels[0].push_back(pair.before);
    kernels[1].push_back(pair.after);
  }
  auto preparing = std::async(std::launch::async, [&] { return before(kernels[0]); });
  const Result<std::vector<Runnable>> second = after(kernels[1]);
  const Result<std::vector<Runnable>> first = preparing.get();
  if (!first || !second) return first ? second.error() : first.error();
  for (size_t i = 0; i < whole.size(); ++i) {
    const Runnable& earlier = (*first)[i];
    const Runnable& later = (*second)[i];
    if (only_changed && !later.problem && run_alike(earlier, later)) continue;
    Result<Results> results = compare_results(earlier, later, options);
    if (!results) return results.error();
    whole[i]->results = std::move(*results);
  }
  return std::nullopt;
}

Results overall_results(std::span<const KernelComparison> pairs) {
  const KernelComparison* gravest = nullptr;
  bool unchanged = false;
  const KernelComparison* alone = nullptr;
  for (const KernelComparison& pair : pairs) {
    if (pair.results && (!gravest || pair.results->state < gravest->results->state))
      gravest = &pair;
    unchanged |= pair.before && pair.after && !pair.results;
    if (!pair.after || (!pair.before && !alone)) alone = &pair;
  }
  if (gravest && gravest->results->state != ResultState::Same) return *gravest->results;
  // A kernel that has gone may have left its work to a new one, or to none.
  if (alone && (!alone->after || (!gravest && !unchanged))) {
    return unknown_results(fmt::format("`{}` is in one version only", alone->kernel().name),
                           "name the two kernels to compare, with --kernel and --after-kernel");
  }
  if (gravest) return *gravest->results;
  return unchanged ? Results{.state = ResultState::Same,
                             .reason = "each kernel has the same code and launches in both"}
                   : unknown_results("there is no kernel to compare");
}

Result<std::map<std::string, std::string>> files_by_parameter(std::span<const std::string> texts) {
  std::map<std::string, std::string> named;
  for (const std::string& text : texts) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
      return Error{fmt::format("'{}' must be written as PARAMETER=FILE.npy", text)};
    if (!named.emplace(text.substr(0, equals), text.substr(equals + 1)).second)
      return Error{fmt::format("'{}' is given two files", text.substr(0, equals))};
  }
  return named;
}

Result<GivenBuffers> read_buffers(std::span<const std::string> texts,
                                  const std::function<std::string(const std::string&)>& locate) {
  constexpr int64_t kMostBytes = int64_t{8} << 30;
  const auto named = files_by_parameter(texts);
  if (!named) return named.error();
  GivenBuffers buffers;
  for (const auto& [parameter, file] : *named) {
    const Result<std::string> bytes = read_regular_file(locate ? locate(file) : file, kMostBytes);
    if (!bytes)
      return Error{
          fmt::format("the file for '{}' cannot be read: {}", parameter, bytes.error().message)};
    Result<Array> array = parse_npy(*bytes);
    if (!array)
      return Error{
          fmt::format("the file for '{}', {}, {}", parameter, file, array.error().message)};
    buffers[parameter] = std::move(*array);
  }
  return buffers;
}

}  // namespace warpsight
