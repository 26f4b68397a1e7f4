#include "server/lsp/kernel_comparison.h"

#include <fmt/core.h>

#include "analyzers/compile/files.h"
#include "analyzers/names/names.h"
#include "protocol/spelling.h"
#include "server/render/comparison_text.h"
#include "server/workspace/check/queries.h"
#include "server/workspace/editor/editor_words.h"
#include "server/workspace/review/base_tree.h"

namespace warpsight {
namespace {

// The one whose definition holds the line, or else the nearest.
const KernelReport* kernel_at(const Report& report, const std::string& path, int line) {
  const KernelReport* nearest = nullptr;
  const auto distance = [&](const KernelReport& kernel) {
    return std::max({kernel.definition.line - line, line - kernel.definition.end_line, 0});
  };
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.range.file == path && (!nearest || distance(kernel) < distance(*nearest)))
      nearest = &kernel;
  }
  return nearest;
}

Result<UnsavedFiles> committed_texts(const std::string& path, const Report& now) {
  const Result<GitRepository> repository = GitRepository::open(path);
  const Result<std::string> commit =
      repository ? repository->merge_base("HEAD") : repository.error();
  Result<BaseTree> tree =
      commit ? read_base_tree(*repository, *commit, now.dependencies, {path}) : commit.error();
  if (!tree) return tree.error();
  return std::move(tree->texts);
}

}  // namespace

Result<ComparisonPage> compare_kernel_at(const ComparisonRequest& request, JobRunner& runner,
                                         std::stop_token stop) {
  const std::string& path = request.check.paths.front();
  const std::string_view other = request.committed ? "committed" : "saved";
  Result<Settings> settings = load_settings(find_settings_file(path));
  if (!settings) return settings.error();
  Subject now{request.check, std::move(*settings), request.texts};
  now.request.verify_fixes = false;
  if (std::optional<Error> error = drop_profiles(now)) return std::move(*error);
  Result<Checked> present = check_subject(now, runner, {stop});
  if (!present) return present.error();
  const KernelReport* kernel = kernel_at(present->report, path, request.line);
  if (!kernel) return Error{fmt::format("{} has no kernel", files::name(path))};
  const std::string name = kernel_identifier(kernel->name);

  Subject then = now;
  Result<UnsavedFiles> texts =
      request.committed ? committed_texts(path, present->report) : UnsavedFiles{};
  if (!texts) return texts.error();
  then.unsaved = std::move(*texts);
  Result<Checked> past = check_subject(then, runner, {stop});
  if (!past || !kernels_named(past->report, name))
    return Error{
        fmt::format("the {} version of {} has no kernel {}", other, files::name(path), name)};
  const Result<Version> before = make_version(std::move(*past), then, name, request.folder);
  const Result<Version> after = make_version(std::move(*present), now, name, request.folder);
  if (!before || !after) return before ? after.error() : before.error();
  Result<VersionComparison> comparison =
      compare_versions(*before, *after, {.limits = now.settings.limits, .cancel = std::move(stop)});
  if (!comparison) return comparison.error();

  if (std::optional<std::string>& remedy = comparison->results.remedy)
    remedy = in_editor_words(*remedy);
  const std::optional<Speedup>& speedup = comparison->pairs.front().speedup;
  return ComparisonPage{
      .verdict = std::string(comparison->verdict.word()),
      .results = std::string(protocol::spelling(comparison->results.state)),
      .summary = fmt::format(
          "{} against its {} version: {}{}. Findings: {} new, {} gone. Results: {}.",
          printable(name), other, comparison->verdict.word(),
          speedup ? ", " + describe(*speedup) : "", comparison->added.size(),
          comparison->gone.size(), describe_results(comparison->results, request.folder).front()),
      .markdown =
          in_editor_words(render_comparison_markdown(*comparison, after->report, request.folder))};
}

}  // namespace warpsight
