#include "server/lsp/project_survey.h"

#include <algorithm>

#include "protocol/uri.h"
#include "server/lsp/kernel_views.h"
#include "server/workspace/editor/editor_words.h"

namespace warpsight {
namespace {

class SerialRunner final : public JobRunner {
 public:
  explicit SerialRunner(JobRunner& runner) : runner_(runner) {}

  std::vector<Result<FileReport>> run(std::span<const Job> jobs, const Options& options) override {
    std::vector<Result<FileReport>> results;
    for (size_t done = 0; done < jobs.size(); ++done) {
      if (options.on_progress) options.on_progress(done);
      results.push_back(
          std::move(runner_.run(jobs.subspan(done, 1), {options.limits, options.stop}).front()));
    }
    return results;
  }

  int concurrency() const override { return 1; }

 private:
  JobRunner& runner_;
};

}  // namespace

Result<std::vector<KernelEntry>> survey_kernels(JobRunner& runner, const CheckRequest& request,
                                                const CheckControl& control) {
  SerialRunner serial(runner);
  std::vector<KernelEntry> kernels;
  for (const std::string& folder : request.paths) {
    Result<Settings> settings = load_settings(find_settings_file(folder));
    if (!settings) return settings.error();
    const UnsavedFiles none;
    Sources sources(none, settings->limits.source_bytes);
    CheckRequest one = request;
    one.paths = {folder};
    one.verify_fixes = false;
    one.use_stored_profiles = has_own_runs(folder);
    Result<Checker> checker = Checker::plan(std::move(one), std::move(*settings));
    if (!checker) return checker.error();
    if (checker->found_no_source()) continue;
    Result<Report> report = checker->run(serial, none, control);
    if (!report) return report.error();
    put_in_editor_words(*report);
    std::ranges::move(kernel_entries({"", {std::move(*report)}, sources, protocol::uri_of_path}),
                      std::back_inserter(kernels));
  }
  return kernels;
}

}  // namespace warpsight
