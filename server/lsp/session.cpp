#include "server/lsp/session.h"

#include <algorithm>
#include <boost/json/parse.hpp>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/model/units.h"
#include "protocol/uri.h"
#include "server/lsp/diagnostics.h"
#include "server/lsp/kernel_views.h"
#include "server/lsp/log.h"
#include "server/render/style.h"

namespace warpsight {
namespace {

namespace json = protocol::json;
namespace lsp = protocol::lsp;
using protocol::ErrorCode;
using protocol::NoParams;

// An analysis after an edit is shown only if it lasts, or the status bar would blink with each key.
constexpr auto kWorthShowing = std::chrono::milliseconds(500);

// Null if there is nothing there.
const json::value& at_pointer(const json::value& value, std::string_view pointer) {
  static const json::value nothing;
  json::error_code ignored;
  const json::value* found = value.find_pointer(pointer, ignored);
  return found ? *found : nothing;
}

json::object server_capabilities(bool pulls_diagnostics) {
  json::object capabilities = json::parse(R"({
    "positionEncoding": "utf-16",
    "textDocumentSync": {"openClose": true, "change": 2, "save": true},
    "hoverProvider": true,
    "inlayHintProvider": true,
    "codeLensProvider": {"resolveProvider": false},
    "codeActionProvider": {"codeActionKinds": ["quickfix"]},
    "diagnosticProvider":
        {"identifier": "warpsight", "interFileDependencies": true, "workspaceDiagnostics": false},
    "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}}})")
                                  .as_object();
  if (!pulls_diagnostics) capabilities.erase("diagnosticProvider");
  capabilities["executeCommandProvider"].emplace_object()["commands"] =
      json::array{kApplyAction,  kCheckProject,  kCompareKernel, kImportProfile,
                  kListProfiles, kRemoveProfile, kShowKernel,    kShowSettings};
  return capabilities;
}

}  // namespace

LspSession::LspSession(JobRunner& runner, Executors executors, CheckRequest request,
                       Transport transport)
    : runner_(runner),
      executors_(std::move(executors)),
      transport_(std::move(transport)),
      dispatcher_({.send = transport_.send,
                   .refuse = std::bind_front(&LspSession::refusal, this),
                   .complain = std::bind_front(&LspSession::complain, this)}),
      workspace_(runner, executors_, std::move(request),
                 [this](const std::string& path, const DocumentReport&) { on_report(path); }) {
  dispatcher_.on_request<lsp::InitializeParams>("initialize",
                                                std::bind_front(&LspSession::initialize, this));
  dispatcher_.on_notification<NoParams>("initialized", [this](NoParams) { initialized(); });
  dispatcher_.on_request<NoParams>("shutdown", [this](NoParams, const Reply& reply) {
    state_ = State::ShutDown;
    drop_queries([](const Query&) { return true; },
                 {ErrorCode::RequestCancelled, "the server has been shut down"});
    stop();
    reply(nullptr);
  });
  dispatcher_.on_notification<NoParams>("exit", [this](NoParams) { transport_.exit(); });
  dispatcher_.on_notification<lsp::DidOpenTextDocumentParams>(
      "textDocument/didOpen", std::bind_front(&LspSession::did_open, this));
  dispatcher_.on_notification<lsp::DidChangeTextDocumentParams>(
      "textDocument/didChange", std::bind_front(&LspSession::did_change, this));
  dispatcher_.on_notification<lsp::TextDocumentParams>(
      "textDocument/didClose", std::bind_front(&LspSession::did_close, this));
  dispatcher_.on_notification<lsp::TextDocumentParams>(
      "textDocument/didSave", [this](const lsp::TextDocumentParams& params) {
        const std::string path = path_of(params.textDocument.uri);
        // It may have gained or lost a kernel that a table names.
        for (auto& entry : settings_files_) entry.second.checked.reset();
        if (documents_.contains(path)) workspace_.saved(path);
        workspace_.look_at_disk();
      });
  dispatcher_.on_notification<lsp::DidChangeWatchedFilesParams>(
      "workspace/didChangeWatchedFiles", [this](const lsp::DidChangeWatchedFilesParams& params) {
        workspace_.look_at_disk();
        for (const auto& change : params.changes) {
          const std::string path = path_of(change.uri);
          if (!documents_.contains(path) && kind_of(path) != FileKind::Other) {
            workspace_.source_written(path);
          }
        }
      });
  dispatcher_.on_notification<lsp::DidChangeConfigurationParams>(
      "workspace/didChangeConfiguration", [this](const lsp::DidChangeConfigurationParams& params) {
        configure(at_pointer(params.settings, "/warpsight"));
      });
  dispatcher_.on_notification<lsp::DidChangeWorkspaceFoldersParams>(
      "workspace/didChangeWorkspaceFolders",
      [this](const lsp::DidChangeWorkspaceFoldersParams& params) { change_folders(params.event); });
  dispatcher_.on_notification<lsp::WorkDoneProgressCancelParams>(
      "window/workDoneProgress/cancel", [this](const lsp::WorkDoneProgressCancelParams& params) {
        if (const json::string* token = params.token.if_string()) progress_.cancel(token->c_str());
      });
  dispatcher_.on_notification<lsp::CancelParams>(
      "$/cancelRequest", [this](const lsp::CancelParams& params) {
        drop_queries([&](const Query& query) { return query.reply.id() == params.id; },
                     {ErrorCode::RequestCancelled, "the request was cancelled"});
        if (survey_ && survey_->request_id == params.id) survey_->stop.request_stop();
      });
  serve_queries();
  serve_commands();
}

void LspSession::reject(const std::string& fault) {
  log(LogLevel::Warning, fault);
  dispatcher_.send_error(nullptr, {ErrorCode::ParseError, fault});
}

void LspSession::poll() {
  workspace_.look_at_disk();
  show_analysis(workspace_.outdated_for(kWorthShowing));
}

void LspSession::stop() {
  workspace_.stop_all();
  documents_.clear();
  comparing_.request_stop();
  forget_survey();
}

std::optional<protocol::RpcError> LspSession::refusal(std::string_view method) const {
  using protocol::RpcError;
  if (method == "exit") return std::nullopt;
  if (state_ == State::ShutDown) {
    return RpcError{ErrorCode::InvalidRequest, "the server has been shut down"};
  }
  if (state_ == State::Starting && method != "initialize") {
    return RpcError{ErrorCode::ServerNotInitialized, "send 'initialize' first"};
  }
  if (state_ == State::Running && method == "initialize") {
    return RpcError{ErrorCode::InvalidRequest, "the server is already initialized"};
  }
  return std::nullopt;
}

void LspSession::initialize(const lsp::InitializeParams& params, const Reply& reply) {
  state_ = State::Running;
  capabilities_ = params.capabilities;
  pulls_diagnostics_ = at_pointer(capabilities_, "/textDocument/diagnostic").is_object();
  if (client_has("/window/workDoneProgress")) progress_.enable();
  change_folders({.added = params.workspaceFolders.value_or(
                      std::vector<lsp::WorkspaceFolder>{{params.rootUri.value_or("")}})});
  untitled_folder_ = folders_.empty() ? files::absolute(".") : folders_.front();

  reply({{"capabilities", server_capabilities(pulls_diagnostics_)},
         {"serverInfo", {{"name", "warpsight"}, {"version", WARPSIGHT_VERSION}}}});
  // Editors show all of standard error as errors, so by default it has only faults.
  log(LogLevel::Debug, "version " WARPSIGHT_VERSION ", serving " + untitled_folder_);
  configure(params.initializationOptions);
  if (params.processId) transport_.watch_client(*params.processId);
}

// We poll what we know of. A client that watches tells us sooner, and of new files too.
void LspSession::initialized() {
  if (!client_has("/workspace/didChangeWatchedFiles/dynamicRegistration")) return;
  dispatcher_.call("client/registerCapability", json::parse(R"({"registrations": [{
    "id": "warpsight/files",
    "method": "workspace/didChangeWatchedFiles",
    "registerOptions": {"watchers": [
      {"globPattern": "**/*.{cu,cuh,h,hh,hpp,hxx,cc,cpp,cxx,inl,inc,py}"},
      {"globPattern": "**/{.warpsight.toml,compile_commands.json,profiles.sqlite}"}]}}]})"));
}

void LspSession::configure(const json::value& settings) {
  if (settings.is_null()) return;
  const auto refuse = [this](const std::string& cause) {
    show_message(lsp::kError, "The setting warpsight.arch is ignored: " + printable(cause));
  };
  const json::value& value = at_pointer(settings, "/arch");
  if (!value.is_null() && !value.is_string()) return refuse("it must be text, such as \"sm_86\"");
  const std::string arch = value.is_null() ? "" : value.get_string().c_str();
  if (const Result<Target> gpu = find_gpu(arch); !gpu && !arch.empty()) {
    return refuse(gpu.error().message);
  }
  if (arch != workspace_.request().arch) forget_survey();
  workspace_.set_arch(arch);
}

void LspSession::change_folders(const lsp::WorkspaceFoldersChangeEvent& event) {
  for (const lsp::WorkspaceFolder& folder : event.removed)
    std::erase(folders_, path_of(folder.uri));
  for (const lsp::WorkspaceFolder& folder : event.added) {
    if (protocol::path_of_uri(folder.uri)) folders_.push_back(path_of(folder.uri));
  }
  workspace_.set_project_folders(folders_);
  forget_survey();
}

void LspSession::did_open(lsp::DidOpenTextDocumentParams params) {
  auto& [uri, version, text] = params.textDocument;
  const std::string path = path_of(uri);
  documents_[path] = {uri, version};
  workspace_.set_text(path, std::move(text));
  if (kind_of(path) == FileKind::Cuda || kind_of(path) == FileKind::CudaHeader) {
    show_analysis(workspace_.outdated_for({}));
  }
}

void LspSession::did_change(const lsp::DidChangeTextDocumentParams& params) {
  const std::string& uri = params.textDocument.uri;
  const std::string path = path_of(uri);
  const auto document = documents_.find(path);
  if (document == documents_.end()) return complain(uri + " was changed, but is not open");
  Result<std::string> text(boost::system::in_place_value, workspace_.texts().at(path));
  for (const lsp::TextDocumentContentChangeEvent& change : params.contentChanges) {
    text = apply_change(std::move(*text), change);
    if (!text) return complain(fmt::format("{}: {}", uri, text.error().message));
  }
  document->second.version = params.textDocument.version;
  workspace_.set_text(path, std::move(*text));
  drop_queries([&](const Query& query) { return query.path == path && !query.outlives_edits; },
               {ErrorCode::ContentModified, "the document has changed"});
}

void LspSession::did_close(const lsp::TextDocumentParams& params) {
  const std::string path = path_of(params.textDocument.uri);
  if (!documents_.contains(path)) return;
  drop_queries([&](const Query& query) { return query.path == path; },
               {ErrorCode::ContentModified, "the document was closed"});
  // What was saved of it is newer than the survey.
  if (surveyed_ && workspace_.report(path) && workspace_.is_saved(path)) {
    const auto is_here = [&](const KernelEntry& kernel) {
      return path_of(kernel.location.uri) == path;
    };
    Sources sources(workspace_.texts(), workspace_.report(path)->source_bytes);
    std::erase_if(*surveyed_, is_here);
    std::ranges::copy_if(kernel_entries(view_of(path, sources)), std::back_inserter(*surveyed_),
                         is_here);
  }
  documents_.erase(path);
  workspace_.close(path);
  if (!pulls_diagnostics_) {
    dispatcher_.notify("textDocument/publishDiagnostics",
                       protocol::to_json(lsp::PublishDiagnosticsParams{params.textDocument.uri}));
  }
  announce_reports();
}

void LspSession::on_report(const std::string& path) {
  const DocumentReport& result = *workspace_.report(path);
  const auto& [uri, version] = documents_.at(path);
  if (!pulls_diagnostics_) {
    Sources sources(workspace_.texts(), result.source_bytes);
    dispatcher_.notify("textDocument/publishDiagnostics",
                       protocol::to_json(lsp::PublishDiagnosticsParams{
                           uri, version, diagnostics_for(view_of(path, sources))}));
  }
  if (result.watch) check_settings_of(path);
  answered_pull_ = false;
  answer_queries(path);
  for (const std::string& note : result.report.notes) log(LogLevel::Debug, note);
  log(LogLevel::Debug, fmt::format("{} version {}: {}", path, version,
                                   format_count(std::ssize(result.report.findings), "finding")));

  if (pulls_diagnostics_ && !answered_pull_ &&
      client_has("/workspace/diagnostics/refreshSupport")) {
    dispatcher_.call("workspace/diagnostic/refresh", nullptr);
  }
  for (const std::string feature : {"codeLens", "inlayHint"}) {
    if (client_has("/workspace/" + feature + "/refreshSupport")) {
      dispatcher_.call("workspace/" + feature + "/refresh", nullptr);
    }
  }
  announce_reports();
}

void LspSession::show_analysis(const std::vector<std::string>& paths) {
  if (paths.empty()) return;
  const std::string message =
      "analysing " + (paths.size() == 1 ? printable(files::name(paths.front()))
                                        : format_count(std::ssize(paths), "file"));
  if (analysis_token_) return progress_.report(*analysis_token_, message);
  analysis_token_ = progress_.begin(message, [this] { workspace_.cancel_checks(); });
}

void LspSession::announce_reports() {
  if (analysis_token_ && workspace_.outdated_for({}).empty()) {
    progress_.end(*std::exchange(analysis_token_, std::nullopt));
  }
  if (client_has("/experimental/warpsightViews")) {
    dispatcher_.notify("warpsight/didAnalyze", json::object());
  }
}

void LspSession::complain(const std::string& fault) {
  log(LogLevel::Warning, fault);
  dispatcher_.notify("window/logMessage",
                     protocol::to_json(lsp::MessageParams{lsp::kError, fault}));
}

void LspSession::show_message(int type, const std::string& message) {
  dispatcher_.notify("window/showMessage", protocol::to_json(lsp::MessageParams{type, message}));
}

bool LspSession::client_has(std::string_view capability) const {
  const bool* flag = at_pointer(capabilities_, capability).if_bool();
  return flag && *flag;
}

// A document that is no file is taken to lie in the first folder, under a name made of its URI.
std::string LspSession::path_of(const std::string& uri) const {
  if (const std::optional<std::string> path = protocol::path_of_uri(uri))
    return files::absolute(*path);
  std::string name = protocol::percent_encode(uri);
  std::ranges::replace(name, '/', '!');
  return files::absolute(name + ".cu", untitled_folder_);
}

std::string LspSession::uri_of(const std::string& path) const {
  const auto open = documents_.find(path);
  return open == documents_.end() ? protocol::uri_of_path(path) : open->second.uri;
}

// The innermost workspace folder that holds `path`; without one, its project's root.
std::string LspSession::folder_of(const std::string& path) const {
  std::string innermost;
  for (const std::string& folder : folders_) {
    if (files::is_within(path, folder) && folder.size() > innermost.size()) innermost = folder;
  }
  return innermost.empty() ? files::project_root(files::parent(path)) : innermost;
}

DocumentView LspSession::view_of(const std::string& path, Sources& sources) {
  return {path,
          *workspace_.report(path),
          sources,
          std::bind_front(&LspSession::uri_of, this),
          [this](const std::string& rule) { return rule_pages_.address_of(rule); },
          &workspace_.texts()};
}

}  // namespace warpsight
