#include "server/workspace/editor/document_checker.h"

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "server/workspace/editor/editor_words.h"
#include "server/workspace/profiles/profile_store.h"
#include "server/workspace/settings/settings_faults.h"

namespace warpsight {
namespace {

auto now() { return std::filesystem::file_time_type::clock::now(); }

// Editors send every C++ file, since one may be a kernel's header.
bool is_worth_checking(const std::string& path, const std::string& text) {
  const FileKind kind = kind_of(path);
  if (kind == FileKind::Python) return text.find("__global__") != std::string::npos;
  return kind == FileKind::Cuda || kind == FileKind::CudaHeader || kind == FileKind::Foreign ||
         std::ranges::any_of(std::array{"__global__", "__device__", "<<<"}, [&](const char* word) {
           return text.find(word) != std::string::npos;
         });
}

// What of a text can change its plan: what it includes, and whether it holds kernels.
std::string outline(const SourceText& source) {
  std::string lines = source.text().find("__global__") == std::string::npos ? "" : "kernels\n";
  for (int number = 1; number <= source.line_count(); ++number) {
    const std::string_view line = source.line(number);
    if (line.find("include", line.find('#')) != std::string_view::npos) lines += line;
  }
  return lines;
}

// Lets one plan serve both the quick checks and the thorough ones that follow them.
class ThoroughRunner final : public JobRunner {
 public:
  ThoroughRunner(JobRunner& runner, bool verifies_fixes)
      : runner_(runner), verifies_fixes_(verifies_fixes) {}

  std::vector<Result<FileReport>> run(std::span<const Job> jobs, const Options& options) override {
    std::vector<Job> thorough(jobs.begin(), jobs.end());
    for (Job& job : thorough) {
      job.search = true;
      job.verify_fixes = verifies_fixes_;
    }
    return runner_.run(thorough, options);
  }

  int concurrency() const override { return runner_.concurrency(); }

 private:
  JobRunner& runner_;
  bool verifies_fixes_;
};

}  // namespace

bool has_own_runs(const std::string& path) {
  return files::is_within(path, files::absolute(workspace_with_runs(path)));
}

DocumentReport DocumentChecker::check(JobRunner& runner, const Input& input) {
  const std::string& path = input.request.paths.front();
  DocumentReport result{.source_bytes = settings_.limits.source_bytes,
                        .text = SourceText(input.texts.at(path))};
  if (!is_worth_checking(path, result.text.text())) return result;

  const auto started = now();
  std::string new_outline = outline(result.text);
  const bool setup_changed = !watch_ || watch_->has_changed() || arch_ != input.request.arch ||
                             (input.replan && watch_->has_other_database());
  if (setup_changed) last_sound_.forget();
  if (setup_changed || input.replan || !checker_ || new_outline != outline_) plan(input);
  outline_ = std::move(new_outline);
  result.problems = problems_;
  result.source_bytes = settings_.limits.source_bytes;
  result.watch = watch_;
  if (!checker_) return result;

  Result<Report> report = checker_->run(runner, input.texts, {.stop = input.stop});
  if (!report) {
    result.problems.push_back({report.error().message + "; edit or save to start it again"});
    return result;
  }

  for (const std::string& file : report->setup.databases) setup_watch_.add(file, started);
  DiskWatch watch = setup_watch_;
  for (const std::string& file : report->dependencies) {
    if (!input.texts.contains(file)) watch.add(file, started);
  }
  for (const FileSummary& file : report->files) {
    for (const std::string& name : file.missing_includes) {
      watch.add(files::absolute(name, files::parent(file.file)), started);
    }
  }
  result.watch = watch_ = std::make_shared<DiskWatch>(std::move(watch));

  put_in_editor_words(*report);
  if (auto sound = last_sound_.report_in_place_of(*report, input.texts, result.source_bytes)) {
    result.half_typed = true;
    std::ranges::copy_if(report->kernels, std::back_inserter(result.broken), is_skipped);
    sound->dependencies = std::move(report->dependencies);
    *report = std::move(*sound);
  }
  result.report = std::move(*report);
  // The lines of the last good settings are not those of the file.
  if (std::ranges::count(problems_, settings_.file, &Error::file) > 0) return result;
  for (const std::string& message : result.report.usage_errors)
    result.problems.push_back(placed_in_settings(message, settings_));
  return result;
}

DocumentReport DocumentChecker::search(JobRunner& runner, const Input& input) {
  ThoroughRunner searching(runner, false);
  return check(searching, input);
}

std::vector<GroupedFinding> DocumentChecker::verify_fixes(JobRunner& runner, const Input& input) {
  if (!checker_) return {};
  ThoroughRunner verifying(runner, true);
  Result<Report> report = checker_->run(verifying, input.texts, {.stop = input.stop});
  if (!report) return {};
  put_in_editor_words(*report);
  return std::move(report->findings);
}

void DocumentChecker::plan(const Input& input) {
  const auto started = now();
  CheckRequest request = input.request;
  const std::string path = request.paths.front();
  request.verify_fixes = request.search = false;
  request.use_stored_profiles = has_own_runs(path);
  arch_ = request.arch;
  problems_.clear();

  setup_watch_ = DiskWatch(path);
  setup_watch_.add(setup_watch_.settings_file(), started);
  if (Result<Settings> settings = load_settings(setup_watch_.settings_file())) {
    settings_ = std::move(*settings);
  } else {
    problems_.push_back(settings.error());  // and the last good ones stay
  }
  for (const std::string& file : settings_.profiles) setup_watch_.add(file, started);
  for (std::string folder = path; folder != "/";) {
    folder = files::parent(folder);
    setup_watch_.add(ProfileStore(folder).path(), started);
  }
  watch_ = std::make_shared<DiskWatch>(setup_watch_);

  Result<Checker> checker = Checker::plan(request, settings_, input.texts);
  if (!checker) {
    problems_.push_back(checker.error());
    Settings without_profiles = settings_;
    without_profiles.profiles.clear();
    request.use_stored_profiles = false;
    checker = Checker::plan(request, std::move(without_profiles), input.texts);
  }
  checker_.reset();
  if (checker) {
    checker_ = std::move(*checker);
  } else if (std::ranges::count(problems_, checker.error().message, &Error::message) == 0) {
    problems_.push_back(checker.error());
  }
}

}  // namespace warpsight
