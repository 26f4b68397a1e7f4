// Requests about one document.
#include <algorithm>
#include <boost/json/serialize.hpp>

#include "analyzers/compile/cache.h"
#include "analyzers/compile/files.h"
#include "server/lsp/code_actions.h"
#include "server/lsp/diagnostics.h"
#include "server/lsp/hover.h"
#include "server/lsp/inlay_hints.h"
#include "server/lsp/kernel_views.h"
#include "server/lsp/lenses.h"
#include "server/lsp/session.h"
#include "server/render/escape.h"
#include "server/workspace/sources/text_change.h"

namespace warpsight {
namespace {

namespace json = protocol::json;
namespace lsp = protocol::lsp;
using protocol::ErrorCode;
using protocol::to_json;

json::value pulled_diagnostics(const DocumentView& view,
                               const std::optional<std::string>& previous_id) {
  json::value items = to_json(diagnostics_for(view));
  const std::string id = fingerprint(json::serialize(items));
  json::object report{{"kind", id == previous_id ? "unchanged" : "full"}, {"resultId", id}};
  if (id != previous_id) report["items"] = std::move(items);
  return report;
}

json::value target_of(const DocumentView& view) {
  const Report& report = view.result.report;
  if (report.arch.empty()) return nullptr;
  const std::string& source = report.setup.arch_source;
  return to_json(TargetEntry{report.arch, report.gpu,
                             source.empty()       ? std::nullopt
                             : source == "--arch" ? std::optional<std::string>("the editor")
                                                  : source});
}

bool wants_quick_fixes(const lsp::CodeActionParams& params) {
  if (!params.context || !params.context->only) return true;
  return std::ranges::any_of(*params.context->only, [](const std::string& kind) {
    return kind.empty() || kind == "quickfix";
  });
}

// LSP wants the version of a file that is not open as null, where it leaves out all else.
void spell_out_versions(json::value& actions) {
  for (json::value& action : actions.as_array()) {
    json::error_code ignored;
    json::value* changes = action.find_pointer("/edit/documentChanges", ignored);
    if (!changes) continue;
    for (json::value& change : changes->as_array()) {
      if (json::value* document = change.as_object().if_contains("textDocument")) {
        document->as_object().emplace("version", nullptr);
      }
    }
  }
}

// A client without CodeAction takes only commands. Each carries its action, for us to apply.
// One that has said nothing of actions may be a script that runs an action's own command.
void make_commands(json::value& actions, bool keeps_own_commands) {
  for (json::value& action : actions.as_array()) {
    if (keeps_own_commands && action.as_object().contains("command")) continue;
    const std::string whole = json::serialize(action);
    action.as_object()["command"] = kApplyAction;
    action.as_object()["arguments"].emplace_array().emplace_back(whole);
  }
}

bool prefers_plain_text(const json::value& capabilities) {
  json::error_code ignored;
  const json::value* formats =
      capabilities.find_pointer("/textDocument/hover/contentFormat", ignored);
  return formats && formats->is_array() &&
         (formats->get_array().empty() || formats->get_array().front() != "markdown");
}

}  // namespace

void LspSession::serve_queries() {
  dispatcher_.on_request<lsp::HoverParams>("textDocument/hover",
                                           std::bind_front(&LspSession::hover, this));
  dispatcher_.on_request<lsp::DocumentDiagnosticParams>(
      "textDocument/diagnostic", [this](const auto& params, const Reply& reply) {
        ask(params.textDocument.uri, reply, [this, params](const DocumentView& view) {
          answered_pull_ = true;
          return pulled_diagnostics(view, params.previousResultId);
        });
      });
  dispatcher_.on_request<lsp::TextDocumentParams>(
      "textDocument/codeLens", [this](const auto& params, const Reply& reply) {
        ask(params.textDocument.uri, reply,
            [](const DocumentView& view) { return to_json(lenses_for(view)); });
      });
  dispatcher_.on_request<lsp::InlayHintParams>(
      "textDocument/inlayHint", [this](const auto& params, const Reply& reply) {
        ask(params.textDocument.uri, reply, [range = params.range](const DocumentView& view) {
          return to_json(inlay_hints_for(view, range));
        });
      });
  dispatcher_.on_request<lsp::CodeActionParams>(
      "textDocument/codeAction", [this](const auto& params, const Reply& reply) {
        if (!wants_quick_fixes(params)) return reply(json::array());
        ask(
            params.textDocument.uri, reply,
            [this, range = params.range](const DocumentView& view) {
              return code_actions(view, range);
            },
            /*outlives_edits=*/false);
      });
  dispatcher_.on_request<lsp::TextDocumentParams>("warpsight/target",
                                                  [this](const auto& params, const Reply& reply) {
                                                    ask(params.textDocument.uri, reply, target_of);
                                                  });
  dispatcher_.on_request<KernelPageParams>(
      "warpsight/kernelPage", [this](const auto& params, const Reply& reply) {
        ask(params.textDocument.uri, reply, [this, params](const DocumentView& view) {
          return to_json(kernel_page(view, params, folder_of(view.path)));
        });
      });
}

// Fails the request if the document is not open.
std::optional<std::string> LspSession::open_path(const std::string& uri, const Reply& reply) const {
  std::string path = path_of(uri);
  if (documents_.contains(path)) return path;
  reply.fail({ErrorCode::InvalidParams, uri + " is not open"});
  return std::nullopt;
}

void LspSession::ask(const std::string& uri, const Reply& reply, Answer answer,
                     bool outlives_edits) {
  const std::optional<std::string> path = open_path(uri, reply);
  if (!path) return;
  queries_.push_back({*path, reply, std::move(answer), outlives_edits});
  if (!workspace_.is_current(*path)) workspace_.attend_to(*path);
  answer_queries(*path);
}

void LspSession::answer_queries(const std::string& path) {
  if (!workspace_.is_current(path)) return;
  Sources sources(workspace_.texts(), workspace_.report(path)->source_bytes);
  const DocumentView view = view_of(path, sources);
  queries_.remove_if([&](const Query& query) {
    if (query.path != path) return false;
    try {
      std::optional<json::value> result = query.answer(view);
      if (!result) return false;
      query.reply(std::move(*result));
    } catch (const std::exception& error) {
      query.reply.fail({ErrorCode::InternalError, error.what()});
    }
    return true;
  });
}

void LspSession::drop_queries(const std::function<bool(const Query&)>& which,
                              const protocol::RpcError& why) {
  queries_.remove_if([&](const Query& query) {
    if (!which(query)) return false;
    query.reply.fail(why);
    return true;
  });
}

void LspSession::hover(const lsp::HoverParams& params, const Reply& reply) {
  const std::optional<std::string> path = open_path(params.textDocument.uri, reply);
  if (!path) return;
  const DocumentReport* last = workspace_.report(*path);
  if (!last) return reply(nullptr);

  // The report fits the text that it was made from, which may be some edits old.
  const SourceText text(workspace_.texts().at(*path));
  std::optional<SourceRange> place = from_lsp_position(text, params.position);
  place->file = *path;
  ++place->end_column;
  place = TextChange(text, last->text).moved(*place);
  const std::optional<HoverText> found = place ? hover_at(last->report, *place) : std::nullopt;
  const auto range = found ? TextChange(last->text, text).moved(found->range) : std::nullopt;
  if (!range) return reply(nullptr);

  lsp::Hover answer{{.value = found->markdown}, to_lsp_range(text, *range)};
  if (last->half_typed || !workspace_.is_current(*path)) {
    answer.contents.value += "\n*From before the last change.*\n";
  }
  if (prefers_plain_text(capabilities_))
    answer.contents = {"plaintext", plain_text_of(answer.contents.value)};
  reply(to_json(answer));
}

std::optional<json::value> LspSession::code_actions(const DocumentView& view,
                                                    const lsp::Range& range) {
  std::span<const GroupedFinding> verified;
  if (const std::vector<GroupedFinding>* known = workspace_.fixes(view.path)) {
    verified = *known;
  } else if (may_have_fixes(view, range)) {
    workspace_.verify_fixes(view.path, [this, path = view.path] { answer_queries(path); });
    return std::nullopt;
  }
  std::string settings_file = find_settings_file(view.path);
  if (settings_file.empty())
    settings_file = files::absolute(kSettingsFileName, folder_of(view.path));

  json::error_code ignored;
  const json::value* operations =
      capabilities_.find_pointer("/workspace/workspaceEdit/resourceOperations", ignored);
  const EditAbilities abilities{
      .versioned = client_has("/workspace/workspaceEdit/documentChanges"),
      .creates_files = operations && operations->is_array() &&
                       std::ranges::count(operations->get_array(), json::value("create")) > 0,
      .version_of = [this](const std::string& path) {
        const auto open = documents_.find(path);
        return open == documents_.end() ? std::nullopt : std::optional(open->second.version);
      }};
  json::value actions = to_json(code_actions_for(view, range, verified, settings_file, abilities));
  spell_out_versions(actions);
  if (!capabilities_.find_pointer("/textDocument/codeAction/codeActionLiteralSupport", ignored))
    make_commands(actions, !capabilities_.find_pointer("/textDocument/codeAction", ignored));
  return actions;
}

}  // namespace warpsight
