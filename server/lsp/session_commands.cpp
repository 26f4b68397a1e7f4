// Commands, and requests about the whole workspace.
#include <algorithm>
#include <boost/json/parse.hpp>
#include <charconv>
#include <fstream>
#include <set>

#include "analyzers/compile/files.h"
#include "analyzers/gpu/gpu.h"
#include "analyzers/model/units.h"
#include "protocol/uri.h"
#include "server/lsp/kernel_comparison.h"
#include "server/lsp/kernel_views.h"
#include "server/lsp/project_survey.h"
#include "server/lsp/session.h"
#include "server/render/style.h"

namespace warpsight {
namespace {

namespace json = protocol::json;
namespace lsp = protocol::lsp;
using protocol::ErrorCode;
using protocol::NoParams;
using protocol::to_json;

std::vector<TargetEntry> all_targets() {
  std::vector<TargetEntry> targets;
  for (const Product& product : all_products()) {
    targets.push_back({fmt::format("sm_{}", product.sm), std::string(product.name)});
  }
  return targets;
}

}  // namespace

void LspSession::serve_commands() {
  dispatcher_.on_request<NoParams>(
      "warpsight/kernels", [this](NoParams, const Reply& reply) { reply(to_json(kernels())); });
  dispatcher_.on_request<NoParams>(
      "warpsight/gpus", [](NoParams, const Reply& reply) { reply(to_json(all_targets())); });
  dispatcher_.on_request<lsp::ExecuteCommandParams>(
      "workspace/executeCommand", [this](const auto& params, const Reply& reply) {
        execute(params.command, params.arguments.value_or(Arguments()), reply);
      });
}

// The dispatcher makes this an InvalidParams reply.
void LspSession::expect_arguments(bool given, const char* which) {
  if (!given) throw protocol::MappingError(fmt::format("the arguments must be {}", which));
}

void LspSession::execute(const std::string& command, const Arguments& arguments,
                         const Reply& reply) {
  if (command == kApplyAction) return apply_action(arguments, reply);
  if (command == kCheckProject) return check_project(reply);
  if (command == kCompareKernel) return compare_kernel(arguments, reply);
  if (command == kImportProfile) return import_profile(arguments, reply);
  if (command == kListProfiles) return list_profiles(reply);
  if (command == kRemoveProfile) return remove_profile(arguments, reply);
  if (command == kShowKernel) return show_kernel(arguments, reply);
  if (command == kShowSettings) return show_settings(arguments, reply);
  reply.fail({ErrorCode::InvalidParams, fmt::format("unknown command '{}'", command)});
}

void LspSession::apply_action(const Arguments& arguments, const Reply& reply) {
  json::error_code error;
  const json::value action = arguments.size() == 1 ? json::parse(arguments[0], error) : nullptr;
  expect_arguments(action.is_object(), "those that a code action gave");
  if (const json::value* edit = action.get_object().if_contains("edit"))
    dispatcher_.call("workspace/applyEdit", json::object{{"edit", *edit}});
  const json::value* command = action.get_object().if_contains("command");
  if (!command) return reply(nullptr);
  lsp::ExecuteCommandParams next;
  protocol::from_json(*command, "command", next);
  show_settings(next.arguments.value_or(Arguments()), reply);
}

std::vector<KernelEntry> LspSession::kernels() {
  std::vector<KernelEntry> all;
  for (const auto& [path, document] : documents_) {
    const DocumentReport* report = workspace_.report(path);
    if (!report) continue;
    Sources sources(workspace_.texts(), report->source_bytes);
    std::ranges::move(kernel_entries(view_of(path, sources)), std::back_inserter(all));
  }
  rank_kernels(all);
  if (!surveyed_) return all;

  std::set<std::pair<std::string, std::string>> live;
  for (const KernelEntry& kernel : all) live.emplace(path_of(kernel.location.uri), kernel.name);
  for (const KernelEntry& kernel : *surveyed_) {
    const std::string path = path_of(kernel.location.uri);
    const bool is_open = documents_.contains(path) && workspace_.report(path);
    if (!is_open && !live.contains({path, kernel.name})) all.push_back(kernel);
  }
  rank_kernels(all);
  return all;
}

void LspSession::check_project(const Reply& reply) {
  if (folders_.empty()) return reply.fail({ErrorCode::RequestFailed, "no folder is open"});
  if (survey_) survey_->stop.request_stop();
  survey_ = Survey{reply.id()};
  std::stop_source stop = survey_->stop;
  const std::string token =
      progress_.begin("finding the project's files", [stop]() mutable { stop.request_stop(); });
  CheckRequest request = workspace_.request();
  request.paths = folders_;
  const CheckControl control{
      stop.get_token(), [this, token](std::string_view stage, size_t done, size_t total) {
        executors_.on_loop([this, token, message = fmt::format("{} {}/{}", stage, done, total)] {
          progress_.report(token, message);
        });
      }};
  in_background<std::vector<KernelEntry>>(
      [this, request, control] { return survey_kernels(runner_, request, control); },
      [this, reply, token, stop](Result<std::vector<KernelEntry>> found) {
        progress_.end(token);
        if (stop.stop_requested()) {
          return reply.fail({ErrorCode::RequestCancelled, "the check was cancelled"});
        }
        if (!found) return reply.fail({ErrorCode::RequestFailed, printable(found.error().message)});
        surveyed_ = std::move(*found);
        announce_reports();
        reply(to_json(kernels()));
      });
}

void LspSession::compare_kernel(const Arguments& arguments, const Reply& reply) {
  expect_arguments(
      arguments.size() == 3 && (arguments[2] == "saved" || arguments[2] == "committed"),
      "a document's URI, a line, and \"saved\" or \"committed\"");
  const std::optional<std::string> path = open_path(arguments[0], reply);
  if (!path) return;
  ComparisonRequest request{workspace_.request(), workspace_.texts(), 0,
                            arguments[2] == "committed", folder_of(*path)};
  request.check.paths = {*path};
  std::from_chars(arguments[1].data(), arguments[1].data() + arguments[1].size(), request.line);
  request.line = std::min(request.line, INT32_MAX - 1) + 1;
  std::exchange(comparing_, {}).request_stop();
  std::stop_source stop = comparing_;
  const std::string token = progress_.begin("comparing", [stop]() mutable { stop.request_stop(); });
  in_background<ComparisonPage>(
      [this, request, stop] { return compare_kernel_at(request, runner_, stop.get_token()); },
      [this, reply, token, stop](Result<ComparisonPage> page) {
        progress_.end(token);
        if (stop.stop_requested())
          return reply.fail({ErrorCode::RequestCancelled, "the comparison was cancelled"});
        if (!page) return reply.fail({ErrorCode::RequestFailed, printable(page.error().message)});
        show_message(lsp::kInformation, page->summary);
        reply(to_json(*page));
      });
}

void LspSession::forget_survey() {
  if (survey_) survey_->stop.request_stop();
  survey_.reset();
  surveyed_.reset();
}

void LspSession::show_kernel(const Arguments& arguments, const Reply& reply) {
  expect_arguments(arguments.size() >= 2, "a document's URI and a kernel's name");
  ask(arguments[0], reply, [this, name = arguments[1]](const DocumentView& view) {
    show_message(lsp::kInformation, kernel_message(view.result.report, name, folder_of(view.path))
                                        .value_or(printable(name) + " was not analysed."));
    return json::value();
  });
}

// The third argument is the first text of a file that the client cannot create itself.
void LspSession::show_settings(const Arguments& arguments, const Reply& reply) {
  expect_arguments(arguments.size() >= 2 && files::name(path_of(arguments[0])) == kSettingsFileName,
                   "the URI of a settings file and a line");
  const std::string path = path_of(arguments[0]);
  if (arguments.size() > 2) {
    if (files::exists(path) || !(std::ofstream(path) << arguments[2] << std::flush)) {
      return reply.fail({ErrorCode::RequestFailed, "cannot create " + printable(path)});
    }
    workspace_.look_at_disk();
  }
  if (client_has("/window/showDocument/support")) {
    lsp::Position line;
    std::from_chars(arguments[1].data(), arguments[1].data() + arguments[1].size(), line.line);
    dispatcher_.call("window/showDocument", {{"uri", arguments[0]},
                                             {"takeFocus", true},
                                             {"selection", to_json(lsp::Range{line, line})}});
  }
  show_message(lsp::kInformation,
               fmt::format("Correct the assumed numbers in {}.", kSettingsFileName));
  reply(nullptr);
}

}  // namespace warpsight
