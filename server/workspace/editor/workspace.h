// The documents that an editor has open, and a current report for each.
//
// Invariants:
// 1. Everything here runs on the event loop, the sole owner of documents. Checks run elsewhere, on
//    copies, and come back through Executors::on_loop.
// 2. A document has at most one check in flight. A change stops it and starts another as soon as it
//    has returned, so work never queues up behind the typing.
// 3. A report reaches the listener only if nothing that it rests on has changed since it started.
// 4. The document that is being edited is checked at once, and before those that include it. The
//    others take turns, one at a time, so that an edit finds a worker free.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "server/workspace/editor/document_checker.h"

namespace warpsight {

// Each worker keeps its files' headers in memory, and an editor seldom needs more at once.
inline constexpr int kWorkers = 2;

struct Executors {
  std::function<void(std::function<void()>)> in_background;
  std::function<void(std::function<void()>)> on_loop;  // may be called from any thread
};

class Workspace {
 public:
  using Listener = std::function<void(const std::string& path, const DocumentReport& report)>;

  // `request` holds what applies to every document; its paths are ignored.
  Workspace(JobRunner& runner, Executors executors, CheckRequest request, Listener listener);
  ~Workspace();

  // Opens the document, or replaces its text.
  void set_text(const std::string& path, std::string text);
  void saved(const std::string& path);
  void close(const std::string& path);

  // Empty: as the project says.
  void set_arch(const std::string& arch);

  void set_project_folders(std::vector<std::string> folders);

  // The user is waiting for this document, so it goes before the others.
  void attend_to(const std::string& path);

  // Checks the documents whose headers, settings, database or profiles have changed on the disk.
  void look_at_disk();
  // A source was written, and may now include a document or launch its kernels.
  void source_written(const std::string& path);

  // Their documents get a report that says so.
  void cancel_checks();
  // From now on, only the document that was last attended to is checked.
  void wind_down() { winding_down_ = true; }
  void stop_all();

  // The last report, which an edit may have outdated; null before the first.
  const DocumentReport* report(const std::string& path) const;
  bool is_saved(const std::string& path) const { return !documents_.at(path).edited; }
  bool is_current(const std::string& path) const;

  // The current report's findings with their fixes; null until verify_fixes() has found them.
  const std::vector<GroupedFinding>* fixes(const std::string& path) const;
  // Does nothing unless the document is at rest. A change drops the work, and `done` with it.
  void verify_fixes(const std::string& path, std::function<void()> done);

  // The documents that have been without a current report for that long.
  std::vector<std::string> outdated_for(std::chrono::milliseconds duration) const;
  bool idle() const { return tasks_in_flight_ == 0; }
  const UnsavedFiles& texts() const { return texts_; }
  const CheckRequest& request() const { return request_; }

 private:
  struct Document {
    // Only its task in flight touches it. Also tells a reopened document from its earlier self.
    std::shared_ptr<DocumentChecker> checker = std::make_shared<DocumentChecker>();
    uint64_t generation = 0;
    bool edited = false;  // its text may not be the disk's
    bool in_flight = false;
    bool searching = false;  // that is its task in flight
    bool wants_check = false;
    bool wants_search = false;
    uint64_t attention = 0;  // the greatest is the latest
    bool replan = false;
    std::string waits_for;  // the document whose report comes first
    std::stop_source stop;
    std::vector<std::string> changed;  // other files that changed during this check
    std::optional<std::chrono::steady_clock::time_point> outdated_since;
    std::shared_ptr<const DocumentReport> report;
    std::optional<std::vector<GroupedFinding>> fixes;

    bool depends_on(const std::string& file) const;
  };

  bool differs_from_disk(const std::string& path) const;
  void on_change(const std::string& path);
  void outdate(Document& document);
  void start_what_fits();
  void check(const std::string& path, Document& document);
  void on_checked(const std::string& path, Document& document,
                  std::shared_ptr<const DocumentReport> result);
  void search(const std::string& path, Document& document);
  void release_waiting_for(const std::string& path);

  // Runs `work` in the background, and then `finish` on the loop unless the document has changed.
  void start(const std::string& path, Document& document,
             std::function<void(DocumentChecker&, const DocumentChecker::Input&)> work,
             std::function<void(Document&)> finish);

  JobRunner& runner_;
  Executors executors_;
  CheckRequest request_;
  Listener listener_;
  UnsavedFiles texts_;
  std::map<std::string, Document> documents_;
  int tasks_in_flight_ = 0;
  uint64_t attention_ = 0;
  std::string typed_in_;  // the document of the last edit
  bool winding_down_ = false;
  bool looking_ = false;
  bool look_again_ = false;
};

}  // namespace warpsight
