// One editor's conversation, with no I/O of its own. Everything runs on the event loop.
//
// session.cpp has the lifecycle and the documents, session_queries.cpp the requests about one
// document, session_commands.cpp those about the workspace, session_profiles.cpp the stored
// profiles, and session_settings.cpp the faults of settings files.
//
// Invariants:
// 1. A hover is answered at once, from the last report. Every other request about a document waits
//    for a current report.
// 2. A client either pulls diagnostics or has them pushed, never both. A settings file is no
//    document, so its faults are always pushed.
#pragma once

#include <filesystem>
#include <functional>
#include <list>
#include <map>
#include <set>
#include <string>

#include "protocol/dispatcher.h"
#include "protocol/lsp_session.h"
#include "server/lsp/document_view.h"
#include "server/lsp/extensions.h"
#include "server/lsp/progress.h"
#include "server/lsp/rule_pages.h"
#include "server/workspace/editor/workspace.h"

namespace warpsight {

inline constexpr const char* kImportProfile = "warpsight.importProfile";
inline constexpr const char* kListProfiles = "warpsight.listProfiles";
inline constexpr const char* kRemoveProfile = "warpsight.removeProfile";
inline constexpr const char* kApplyAction = "warpsight.applyAction";
inline constexpr const char* kCheckProject = "warpsight.checkProject";
inline constexpr const char* kCompareKernel = "warpsight.compareKernel";

class LspSession {
 public:
  struct Transport {
    std::function<void(std::string_view message)> send;
    std::function<void(int pid)> watch_client;
    std::function<void()> exit;
  };

  LspSession(JobRunner& runner, Executors executors, CheckRequest request, Transport transport);

  void receive(std::string_view message) { dispatcher_.receive(message); }
  void reject(const std::string& fault);  // of a message that could not be framed
  void poll();                            // to be called about once a second
  void wind_down() { workspace_.wind_down(); }
  void stop();

  bool idle() const { return workspace_.idle() && commands_in_flight_ == 0; }
  int exit_status() const { return state_ == State::ShutDown ? 0 : 1; }

 private:
  using Reply = protocol::Dispatcher::Reply;
  using Arguments = std::vector<std::string>;
  // Nothing: not yet; ask again when the document's fixes are known.
  using Answer = std::function<std::optional<protocol::json::value>(const DocumentView&)>;

  enum class State { Starting, Running, ShutDown };

  struct OpenDocument {
    std::string uri;  // as the client spells it
    int version = 0;
  };

  struct Query {
    std::string path;
    Reply reply;
    Answer answer;
    bool outlives_edits = true;  // false: it names a range of the text
  };

  struct Survey {
    protocol::json::value request_id;
    std::stop_source stop;
  };

  struct SettingsFile {
    std::optional<std::filesystem::file_time_type> checked;  // its time then
    std::vector<Error> faults;
    std::set<std::pair<int, std::string>> published;
  };

  // session.cpp
  std::optional<protocol::RpcError> refusal(std::string_view method) const;
  void initialize(const protocol::lsp::InitializeParams& params, const Reply& reply);
  void initialized();
  void configure(const protocol::json::value& settings);
  void change_folders(const protocol::lsp::WorkspaceFoldersChangeEvent& event);
  void did_open(protocol::lsp::DidOpenTextDocumentParams params);
  void did_change(const protocol::lsp::DidChangeTextDocumentParams& params);
  void did_close(const protocol::lsp::TextDocumentParams& params);
  void on_report(const std::string& path);
  void show_analysis(const std::vector<std::string>& paths);
  void announce_reports();
  void complain(const std::string& fault);
  void show_message(int type, const std::string& message);
  bool client_has(std::string_view capability) const;  // a JSON pointer
  std::string path_of(const std::string& uri) const;
  std::string uri_of(const std::string& path) const;
  std::string folder_of(const std::string& path) const;
  DocumentView view_of(const std::string& path, Sources& sources);

  // session_queries.cpp
  void serve_queries();
  std::optional<std::string> open_path(const std::string& uri, const Reply& reply) const;
  void ask(const std::string& uri, const Reply& reply, Answer answer, bool outlives_edits = true);
  void answer_queries(const std::string& path);
  void drop_queries(const std::function<bool(const Query&)>& which, const protocol::RpcError& why);
  void hover(const protocol::lsp::HoverParams& params, const Reply& reply);
  std::optional<protocol::json::value> code_actions(const DocumentView& view,
                                                    const protocol::lsp::Range& range);

  // session_commands.cpp
  void serve_commands();
  std::vector<KernelEntry> kernels();
  static void expect_arguments(bool given, const char* which);
  void execute(const std::string& command, const Arguments& arguments, const Reply& reply);
  void apply_action(const Arguments& arguments, const Reply& reply);
  void check_project(const Reply& reply);
  void forget_survey();
  void compare_kernel(const Arguments& arguments, const Reply& reply);
  void show_kernel(const Arguments& arguments, const Reply& reply);
  void show_settings(const Arguments& arguments, const Reply& reply);
  template <class T>
  void in_background(std::function<Result<T>()> work, std::function<void(Result<T>)> done);

  // session_profiles.cpp
  std::string store_for(const std::string& member) const;
  void import_profile(const Arguments& arguments, const Reply& reply);
  void list_profiles(const Reply& reply);
  void remove_profile(const Arguments& arguments, const Reply& reply);

  // session_settings.cpp
  void check_settings_of(const std::string& path);
  void publish_settings_faults();

  JobRunner& runner_;
  Executors executors_;
  Transport transport_;
  protocol::Dispatcher dispatcher_;
  ProgressReports progress_{dispatcher_};
  Workspace workspace_;
  RulePages rule_pages_;
  State state_ = State::Starting;
  protocol::json::value capabilities_;
  bool pulls_diagnostics_ = false;
  std::string untitled_folder_;
  std::vector<std::string> folders_;
  std::map<std::string, OpenDocument> documents_;  // by path
  std::list<Query> queries_;
  std::map<std::string, SettingsFile> settings_files_;
  bool answered_pull_ = false;  // since the last report arrived
  std::optional<std::string> analysis_token_;
  std::optional<Survey> survey_;
  std::optional<std::vector<KernelEntry>> surveyed_;
  std::stop_source comparing_;
  int commands_in_flight_ = 0;
};

template <class T>
void LspSession::in_background(std::function<Result<T>()> work,
                               std::function<void(Result<T>)> done) {
  ++commands_in_flight_;
  executors_.in_background([this, work = std::move(work), done = std::move(done)] {
    const auto result = std::make_shared<Result<T>>();
    try {
      *result = work();
    } catch (const std::exception& error) {
      *result = Error{error.what()};
    }
    executors_.on_loop([this, result, done] {
      --commands_in_flight_;
      done(std::move(*result));
    });
  });
}

}  // namespace warpsight
