#include "server/mcp/subjects.h"

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/names/names.h"
#include "server/render/style.h"
#include "server/workspace/settings/launch_syntax.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxNamesListed = 12;

StatedLaunch launch_of(const std::string& text) {
  const size_t arguments = text.rfind('(');
  if (text.find("<<<") == std::string::npos && arguments != std::string::npos) {
    if (Result<StatedLaunch> launch =
            parse_launch(std::string(text).insert(arguments, "<<<1,1>>>"))) {
      launch->grid = launch->block = std::nullopt;
      return std::move(*launch);
    }
  }
  return or_throw(parse_launch(text));
}

}  // namespace

Subject subject_of(const Arguments& arguments, const Workbench& bench) {
  return subject_of(arguments, bench, {kPath.name, kSource.name});
}

Subject subject_of(const Arguments& arguments, const Workbench& bench, Given given) {
  const bool has_text = arguments.has(given.source);
  if (!has_text && !arguments.has(given.path) && !given.defaults_to_root) {
    throw Error{fmt::format("give '{}', a CUDA file or a folder, or '{}', unsaved CUDA text",
                            given.path, given.source)};
  }
  std::string path = arguments.has(given.path)
                         ? bench.resolve(arguments.text(given.path), given.path)
                         : bench.root();
  if (has_text && files::is_folder(path)) path = files::absolute(kUnsavedName, path);
  Subject subject = bench.subject_at(path);
  if (has_text) subject.unsaved[path] = arguments.text(given.source);

  CheckRequest& request = subject.request;
  request.arch = arguments.text(kComputeCapability.name);
  if (const Result<Gpu> gpu = find_gpu(request.arch); !gpu && !request.arch.empty()) {
    throw Error{fmt::format("'{}': {}", kComputeCapability.name, gpu.error().message)};
  }
  request.launches = launches_of(arguments.texts(kLaunches.name));
  request.defines = arguments.texts(kDefines.name);
  for (const std::string& folder : arguments.texts(kIncludeDirs.name)) {
    request.include_dirs.push_back(bench.resolve(folder, kIncludeDirs.name));
  }
  for (const std::string& file : arguments.texts(kProfiles.name)) {
    request.profiles.push_back(bench.resolve(file, kProfiles.name));
  }
  return subject;
}

std::vector<StatedLaunch> launches_of(const std::vector<std::string>& texts) {
  std::vector<StatedLaunch> launches;
  std::ranges::transform(texts, std::back_inserter(launches), launch_of);
  return launches;
}

std::vector<const KernelReport*> kernels_named(const Report& report, const std::string& name) {
  const std::vector<const KernelReport*> all = worst_first(report);
  std::vector<std::string> symbols;
  std::vector<std::string> names;
  for (const KernelReport* kernel : all) {
    symbols.push_back(kernel->symbol.empty() ? kernel->name : kernel->symbol);
    if (names.size() < kMaxNamesListed) names.push_back(kernel->name);
  }
  std::vector<const KernelReport*> found;
  for (const size_t index : match_kernel(name, symbols)) found.push_back(all[index]);
  if (!found.empty()) return found;
  throw Error{fmt::format("there is no kernel '{}'; found: {}{}", name,
                          names.empty() ? "none" : joined(names),
                          all.size() > names.size() ? " and more, which list_kernels gives" : "")};
}

std::vector<const KernelReport*> worst_first(const Report& report) {
  std::vector<const KernelReport*> kernels;
  kernels.reserve(report.kernels.size());
  for (const KernelReport& kernel : report.kernels) kernels.push_back(&kernel);
  std::ranges::stable_sort(kernels, {}, [&](const KernelReport* kernel) {
    Severity worst = Severity::Hint;
    for (const Finding& finding : kernel->findings) worst = std::min(worst, finding.severity);
    const Measured* measured = measured_of(report, *kernel);
    return std::tuple(worst, !is_skipped(*kernel), measured ? -measured->total_ns : 0,
                      kernel->score.overall);
  });
  return kernels;
}

const Measured* measured_of(const Report& report, const KernelReport& kernel) {
  const auto& measured = report.links.measured;
  const size_t index = &kernel - report.kernels.data();
  return index < measured.size() && measured[index] ? &*measured[index] : nullptr;
}

std::optional<Dim3> known_size(const std::array<Size, 3>& size) {
  Dim3 numbers{};
  for (size_t axis = 0; axis < size.size(); ++axis) {
    if (!std::holds_alternative<int64_t>(size[axis])) return std::nullopt;
    numbers[axis] = std::get<int64_t>(size[axis]);
  }
  return numbers;
}

bool concerns(const GroupedFinding& finding, const KernelReport& kernel) {
  return std::ranges::any_of(kernel.findings, [&](const Finding& own) {
    return own.rule == finding.rule && own.range == finding.range;
  });
}

}  // namespace warpsight::mcp
