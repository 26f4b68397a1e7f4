#include "server/workspace/editor/workspace.h"

#include <algorithm>

#include "analyzers/compile/files.h"
#include "analyzers/names/names.h"
#include "protocol/unicode.h"

namespace warpsight {
namespace {

// Whether an includer, a header or a caller that we do not know of could improve the report.
bool is_open_ended(const Report& report) {
  const auto is_incomplete = [](const FileSummary& file) {
    return !file.errors.empty() || !file.missing_includes.empty();
  };
  const auto lacks_caller = [](const KernelReport& kernel) {
    return std::ranges::any_of(kernel.launches, [](const LaunchReport& launch) {
      return launch.origin == LaunchOrigin::Assumed || !launch.stand_ins.empty();
    });
  };
  return std::ranges::any_of(report.files, is_incomplete) ||
         std::ranges::any_of(report.kernels, lacks_caller);
}

bool has_unknown_sizes(const KernelReport& kernel) {
  return std::ranges::any_of(kernel.launches, [](const LaunchReport& launch) {
    return launch.origin != LaunchOrigin::Assumed && !launch.assumptions.empty();
  });
}

// Whether `text`, of the file at `path`, may be that includer, header or caller.
bool may_bear_on(const std::string& path, const std::string& text, const Report& report) {
  const auto mentions = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  const auto is_missing = [&](const std::string& name) {
    return path.ends_with(files::name(name));
  };
  return std::ranges::any_of(report.files,
                             [&](const FileSummary& file) {
                               return mentions(files::name(file.file)) ||
                                      std::ranges::any_of(file.missing_includes, is_missing);
                             }) ||
         std::ranges::any_of(report.kernels, [&](const KernelReport& kernel) {
           return mentions(kernel_identifier(kernel.name));
         });
}

}  // namespace

bool Workspace::Document::depends_on(const std::string& file) const {
  return report && std::ranges::binary_search(report->report.dependencies, file);
}

Workspace::Workspace(JobRunner& runner, Executors executors, CheckRequest request,
                     Listener listener)
    : runner_(runner),
      executors_(std::move(executors)),
      request_(std::move(request)),
      listener_(std::move(listener)) {}

Workspace::~Workspace() { stop_all(); }

void Workspace::set_text(const std::string& path, std::string text) {
  texts_[path] = std::move(text);
  const auto [entry, is_new] = documents_.try_emplace(path);
  Document& document = entry->second;
  document.edited = !is_new || differs_from_disk(path);
  document.waits_for.clear();
  document.attention = ++attention_;
  outdate(document);
  if (document.edited) on_change(path);
  if (!is_new) {
    typed_in_ = path;
    // A search can be long, and nobody waits for it.
    for (auto& [other_path, other] : documents_) {
      if (!other.searching || other_path == path) continue;
      ++other.generation;
      other.wants_search = true;
      other.stop.request_stop();
    }
  }
  start_what_fits();
}

void Workspace::saved(const std::string& path) {
  Document& document = documents_.at(path);
  document.edited = differs_from_disk(path);
  // Whether a profile is stale depends on the saved text.
  outdate(document);
  source_written(path);
}

void Workspace::close(const std::string& path) {
  const auto document = documents_.find(path);
  if (document == documents_.end()) return;
  document->second.stop.request_stop();
  documents_.erase(document);
  texts_.erase(path);
  on_change(path);  // the disk's text counts again, and must be watched
  release_waiting_for(path);
  start_what_fits();
}

void Workspace::attend_to(const std::string& path) {
  documents_.at(path).attention = ++attention_;
  start_what_fits();
}

void Workspace::set_project_folders(std::vector<std::string> folders) {
  request_.project_folders = std::move(folders);
  for (auto& [path, document] : documents_) {
    document.replan = true;
    outdate(document);
  }
  start_what_fits();
}

void Workspace::set_arch(const std::string& arch) {
  if (std::exchange(request_.arch, arch) == arch) return;
  for (auto& [path, document] : documents_) outdate(document);
  start_what_fits();
}

void Workspace::look_at_disk() {
  look_again_ = looking_;
  if (looking_) return;
  std::map<std::string, std::shared_ptr<const DiskWatch>> watches;
  for (const auto& [path, document] : documents_) {
    if (is_current(path) && document.report->watch) watches[path] = document.report->watch;
  }
  if (watches.empty()) return;
  looking_ = true;
  ++tasks_in_flight_;
  executors_.in_background([this, watches]() mutable {
    std::erase_if(watches, [](const auto& entry) {
      return !entry.second->has_changed() && !entry.second->has_other_database();
    });
    executors_.on_loop([this, changed = std::move(watches)] {
      looking_ = false;
      --tasks_in_flight_;
      for (auto& [path, document] : documents_) {
        const auto seen = changed.find(path);
        if (seen == changed.end() || !is_current(path) || seen->second != document.report->watch) {
          continue;
        }
        document.replan = true;
        outdate(document);
      }
      start_what_fits();
      if (look_again_) look_at_disk();
    });
  });
}

void Workspace::source_written(const std::string& path) {
  Sources sources(texts_, WorkLimits{}.source_bytes);
  for (auto& [other_path, other] : documents_) {
    if (other_path == path || !other.report || other.depends_on(path) ||
        !is_open_ended(other.report->report) ||
        !may_bear_on(path, sources[path].text(), other.report->report)) {
      continue;
    }
    other.replan = true;
    if (documents_.contains(path) && !is_current(path) && documents_.at(path).waits_for.empty()) {
      other.waits_for = path;
    }
    outdate(other);
  }
  start_what_fits();
}

void Workspace::cancel_checks() {
  for (auto& [path, document] : documents_) {
    if (document.wants_check && !document.in_flight) check(path, document);
    if (document.outdated_since) document.stop.request_stop();
  }
}

void Workspace::stop_all() {
  for (auto& entry : documents_) entry.second.stop.request_stop();
  documents_.clear();
}

const DocumentReport* Workspace::report(const std::string& path) const {
  return documents_.at(path).report.get();
}

bool Workspace::is_current(const std::string& path) const {
  return !documents_.at(path).outdated_since;
}

const std::vector<GroupedFinding>* Workspace::fixes(const std::string& path) const {
  const auto& fixes = documents_.at(path).fixes;
  return fixes ? &*fixes : nullptr;
}

void Workspace::verify_fixes(const std::string& path, std::function<void()> done) {
  Document& document = documents_.at(path);
  // The fixes are for the findings that the search will add too.
  if (!document.in_flight && document.wants_search) search(path, document);
  if (document.in_flight || document.outdated_since) return;
  const auto findings = std::make_shared<std::vector<GroupedFinding>>();
  start(
      path, document,
      [this, findings](DocumentChecker& checker, const DocumentChecker::Input& input) {
        try {
          *findings = checker.verify_fixes(runner_, input);
        } catch (const std::exception&) {
          findings->clear();  // a fix that could not be verified is not offered
        }
      },
      [findings, done = std::move(done)](Document& verified) {
        verified.fixes = std::move(*findings);
        done();
      });
}

std::vector<std::string> Workspace::outdated_for(std::chrono::milliseconds duration) const {
  std::vector<std::string> paths;
  for (const auto& [path, document] : documents_) {
    if (document.outdated_since &&
        std::chrono::steady_clock::now() - *document.outdated_since >= duration) {
      paths.push_back(path);
    }
  }
  return paths;
}

bool Workspace::differs_from_disk(const std::string& path) const {
  const std::string& text = texts_.at(path);
  const Result<std::string> saved =
      read_regular_file(path, std::ssize(text) + std::ssize(protocol::kByteOrderMark));
  return !saved || (*saved != text && *saved != std::string(protocol::kByteOrderMark) + text);
}

void Workspace::on_change(const std::string& path) {
  for (auto& [other_path, other] : documents_) {
    if (other_path == path) continue;
    if (other.depends_on(path)) {
      // A plan remembers the calls that it found in other files.
      other.replan = true;
      other.waits_for = path;
      outdate(other);
    } else if (other.in_flight) {
      other.changed.push_back(path);
    }
  }
}

void Workspace::outdate(Document& document) {
  document.wants_check = true;
  document.wants_search = false;
  ++document.generation;
  document.fixes.reset();
  if (!document.outdated_since) document.outdated_since = std::chrono::steady_clock::now();
  document.stop.request_stop();
}

void Workspace::start_what_fits() {
  while (true) {
    int busy = 0;
    std::pair<const std::string, Document>* next = nullptr;
    const auto urgency = [&](const std::pair<const std::string, Document>& entry) {
      return std::tuple(entry.second.wants_check, entry.first == typed_in_, entry.second.attention);
    };
    for (auto& entry : documents_) {
      const Document& document = entry.second;
      busy += document.in_flight;
      const bool is_ready = !document.in_flight && document.waits_for.empty() &&
                            (document.wants_check || document.wants_search);
      if (winding_down_ && document.attention != attention_) continue;
      if (is_ready && (!next || urgency(entry) > urgency(*next))) next = &entry;
    }
    if (!next) return;
    auto& [path, document] = *next;
    const bool is_typed_in = path == typed_in_ && document.wants_check;
    if (!is_typed_in && busy >= (document.attention == attention_ ? kWorkers : kWorkers - 1))
      return;
    document.wants_check ? check(path, document) : search(path, document);
  }
}

void Workspace::check(const std::string& path, Document& document) {
  document.wants_check = false;
  if (path == typed_in_) typed_in_.clear();
  const auto result = std::make_shared<DocumentReport>();
  start(
      path, document,
      [this, result](DocumentChecker& checker, const DocumentChecker::Input& input) {
        try {
          *result = checker.check(runner_, input);
        } catch (const std::exception& error) {
          result->problems = {Error{std::string("the check failed: ") + error.what()}};
        }
      },
      [this, path, result](Document& checked) { on_checked(path, checked, result); });
}

void Workspace::start(const std::string& path, Document& document,
                      std::function<void(DocumentChecker&, const DocumentChecker::Input&)> work,
                      std::function<void(Document&)> finish) {
  document.in_flight = true;
  document.stop = {};
  document.changed.clear();
  ++tasks_in_flight_;

  DocumentChecker::Input input{.request = request_,
                               .replan = std::exchange(document.replan, false),
                               .stop = document.stop.get_token()};
  input.request.paths = {path};
  for (const auto& [file, open] : documents_) {
    if (file == path || open.edited || document.depends_on(file)) input.texts[file] = texts_[file];
  }
  auto on_loop = [this, path, checker = document.checker, generation = document.generation,
                  finish = std::move(finish)] {
    --tasks_in_flight_;
    const auto found = documents_.find(path);
    if (found != documents_.end() && found->second.checker == checker) {
      found->second.in_flight = found->second.searching = false;
      if (found->second.generation == generation) finish(found->second);
    }
    start_what_fits();
  };
  executors_.in_background([this, checker = document.checker, input = std::move(input),
                            work = std::move(work), on_loop = std::move(on_loop)] {
    work(*checker, input);
    executors_.on_loop(on_loop);
  });
}

void Workspace::on_checked(const std::string& path, Document& document,
                           std::shared_ptr<const DocumentReport> result) {
  if (std::ranges::any_of(document.changed, [&](const std::string& file) {
        return std::ranges::binary_search(result->report.dependencies, file);
      })) {
    document.replan = true;
    return outdate(document);
  }
  document.report = std::move(result);
  document.outdated_since.reset();
  document.wants_search = !document.report->half_typed &&
                          std::ranges::any_of(document.report->report.kernels, has_unknown_sizes);
  release_waiting_for(path);
  listener_(path, *document.report);
}

// The search for sizes comes after the first answer, and any edit cancels it.
void Workspace::search(const std::string& path, Document& document) {
  document.wants_search = false;
  document.searching = true;
  const auto result = std::make_shared<DocumentReport>();
  start(
      path, document,
      [this, result](DocumentChecker& checker, const DocumentChecker::Input& input) {
        try {
          *result = checker.search(runner_, input);
        } catch (const std::exception&) {
          *result = {};  // the first answer stays
        }
      },
      [this, path, result](Document& searched) {
        if (!result->report.kernels.empty()) searched.report = result;
        listener_(path, *searched.report);
      });
}

void Workspace::release_waiting_for(const std::string& path) {
  for (auto& [other_path, other] : documents_) {
    if (other.waits_for == path) other.waits_for.clear();
  }
}

}  // namespace warpsight
