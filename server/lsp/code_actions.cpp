#include "server/lsp/code_actions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analyzers/compile/files.h"
#include "analyzers/compile/scan.h"
#include "analyzers/names/names.h"
#include "server/lsp/diagnostics.h"
#include "server/lsp/settings_table.h"
#include "server/render/style.h"

namespace warpsight {
namespace {

namespace lsp = protocol::lsp;

constexpr size_t kMostSubjectsNamed = 3;

std::string_view indentation(std::string_view line) {
  return line.substr(0, line.find_first_not_of(" \t"));
}

TextEdit insertion(const std::string& file, int line, int column, std::string text) {
  return {{file, line, column, line, column}, std::move(text)};
}

// A comment that covers the line of `place`. In a macro's body, a line of its own would end it.
TextEdit ignore_comment(const SourceText& source, const SourceRange& place, std::string_view rule,
                        bool in_string) {
  // In Python, the start of the line may lie outside the string.
  if (kind_of(place.file) == FileKind::Python) {
    const std::string comment = fmt::format("warpsight: ignore[{}]", rule);
    return in_string ? insertion(place.file, place.line, place.column, "/* " + comment + " */ ")
                     : insertion(place.file, place.end_line,
                                 static_cast<int>(source.line(place.end_line).size()) + 1,
                                 "  # " + comment);
  }
  const std::string_view indent = indentation(source.line(place.line));
  if (source.line(place.line - 1).ends_with('\\')) {
    return insertion(place.file, place.line, static_cast<int>(indent.size()) + 1,
                     fmt::format("/* warpsight: ignore[{}] */ ", rule));
  }
  return insertion(place.file, place.line, 1,
                   fmt::format("{}// warpsight: ignore[{}]\n", indent, rule));
}

SourceRange head_of(const KernelReport& kernel, const SourceText& source) {
  if (kind_of(kernel.range.file) == FileKind::Python) return kernel.range;
  SourceRange head = kernel.definition.file == kernel.range.file ? kernel.definition : kernel.range;
  const std::string_view above = source.line(head.line - 1);
  if (above.substr(indentation(above).size()).starts_with("template") &&
      above.find_first_of(";}") == std::string_view::npos) {
    --head.line;
  }
  return head;
}

class Actions {
 public:
  Actions(const DocumentView& view, const std::string& settings_file,
          const EditAbilities& abilities)
      : view_(view), settings_file_(settings_file), abilities_(abilities) {}

  void add_fixes(const GroupedFinding& finding, const lsp::Diagnostic& diagnostic) {
    for (const Fix& fix : finding.fixes) {
      add({.title = fmt::format("{} ({}{})", fix.title, fix.safe ? "" : "unsafe; ", fix.effect),
           .diagnostics = {diagnostic},
           .isPreferred = fix.safe,
           .edit = workspace_edit(fix.edits)});
    }
  }

  void add_ignores(const GroupedFinding& finding, const lsp::Diagnostic& diagnostic,
                   const KernelReport* kernel) {
    const auto add_comment = [&](std::string_view where, const SourceRange& place) {
      // One of Python's own launches is a call with no chevrons.
      const bool in_string =
          !kernel || place == kernel->range ||
          std::ranges::none_of(kernel->launches, [&](const LaunchReport& launch) {
            return launch.range == place &&
                   view_.sources[place.file].slice(place).find("<<<") == std::string::npos;
          });
      add({.title = fmt::format("Ignore {} {}", finding.rule, where),
           .diagnostics = {diagnostic},
           .edit = workspace_edit(
               {ignore_comment(view_.sources[place.file], place, finding.rule, in_string)})});
    };
    const SourceRange& range = finding.range;
    const bool kernel_is_here = kernel && kernel->range.file == view_.path;
    if (range.file == view_.path) {
      add_comment(fmt::format("on line {}", range.line), range);
    } else if (!kernel_is_here) {
      add_comment(fmt::format("at {}:{}", files::name(range.file), range.line), range);
    }
    if (kernel_is_here && (range.file != view_.path || range.line != kernel->range.line)) {
      add_comment("in all of " + printable(kernel_identifier(kernel->name)),
                  head_of(*kernel, view_.sources[view_.path]));
    }
  }

  // The table has the assumed numbers, and its command takes the user there to correct them.
  void add_statement(const KernelReport& kernel, const std::vector<std::string>& arguments,
                     std::vector<lsp::Diagnostic> diagnostics) {
    std::optional<SettingsTable> table =
        table_to_settle(kernel, arguments, files::parent(settings_file_));
    if (!table) return;
    if (table->subjects.size() > kMostSubjectsNamed) table->subjects = {"the sizes"};
    const SourceText& settings = view_.sources[settings_file_];
    const int last = settings.line_count();
    const std::string_view gap = settings.text().empty()       ? ""
                                 : settings.line(last).empty() ? "\n"
                                                               : "\n\n";
    const TextEdit edit =
        insertion(settings_file_, last, static_cast<int>(settings.line(last).size()) + 1,
                  std::string(gap) + table->text);
    const std::string uri = view_.uri_of(settings_file_);
    const int last_added = last - 2 + static_cast<int>(std::ranges::count(edit.text, '\n'));

    lsp::CodeAction action{
        .title = printable(fmt::format("State {} of {} in the settings", joined(table->subjects),
                                       kernel_identifier(kernel.name))),
        .diagnostics = std::move(diagnostics),
        .command =
            lsp::Command{"Show the settings", kShowSettings, {uri, std::to_string(last_added)}}};
    if (files::exists(settings_file_)) {
      action.edit = workspace_edit({edit});
    } else if (abilities_.versioned && abilities_.creates_files) {
      action.edit = workspace_edit({edit});
      auto& changes = *action.edit->documentChanges;
      changes.insert(changes.begin(), lsp::CreateFile{uri});
    } else {
      action.command->arguments.push_back(edit.text);
    }
    add(std::move(action));
  }

  std::vector<lsp::CodeAction> take() { return std::move(actions_); }

 private:
  // Several findings often share one remedy.
  void add(lsp::CodeAction action) {
    const auto same = std::ranges::find(actions_, action.title, &lsp::CodeAction::title);
    if (same == actions_.end()) return actions_.push_back(std::move(action));
    std::ranges::move(action.diagnostics, std::back_inserter(same->diagnostics));
  }

  lsp::WorkspaceEdit workspace_edit(const std::vector<TextEdit>& edits) const {
    std::map<std::string, std::vector<lsp::TextEdit>> by_file;
    for (const auto& [range, text] : edits) {
      const std::string_view line_end = view_.sources[range.file].line_end(range.line);
      std::string new_text;
      for (const char& c : text) new_text += c == '\n' ? line_end : std::string_view(&c, 1);
      by_file[range.file].push_back({view_.locate(range).range, std::move(new_text)});
    }
    lsp::WorkspaceEdit edit;
    if (!abilities_.versioned) {
      edit.changes.emplace();
      for (auto& [file, list] : by_file) (*edit.changes)[view_.uri_of(file)] = std::move(list);
      return edit;
    }
    edit.documentChanges.emplace();
    for (auto& [file, list] : by_file) {
      edit.documentChanges->emplace_back(lsp::TextDocumentEdit{
          {view_.uri_of(file), abilities_.version_of(file)}, std::move(list)});
    }
    return edit;
  }

  const DocumentView& view_;
  const std::string& settings_file_;
  const EditAbilities& abilities_;
  std::vector<lsp::CodeAction> actions_;
};

std::optional<lsp::Diagnostic> diagnostic_within(const GroupedFinding& finding,
                                                 const DocumentView& view,
                                                 const lsp::Range& range) {
  std::optional<lsp::Diagnostic> diagnostic = diagnostic_of(finding, view);
  if (!diagnostic) return std::nullopt;
  // A cursor anywhere on its line will do.
  const lsp::Range& place = diagnostic->range;
  const bool near = place.start.line <= range.end.line && range.start.line <= place.end.line;
  return near ? diagnostic : std::nullopt;
}

}  // namespace

bool may_have_fixes(const DocumentView& view, const lsp::Range& range) {
  return !view.result.half_typed &&
         std::ranges::any_of(view.result.report.findings, [&](const GroupedFinding& finding) {
           return !finding.kernel.empty() && diagnostic_within(finding, view, range);
         });
}

std::vector<lsp::CodeAction> code_actions_for(const DocumentView& view, const lsp::Range& range,
                                              std::span<const GroupedFinding> verified,
                                              const std::string& settings_file,
                                              const EditAbilities& abilities) {
  const Report& report = view.result.report;
  Actions actions(view, settings_file, abilities);
  for (const GroupedFinding& finding : verified) {
    if (const auto diagnostic = diagnostic_within(finding, view, range)) {
      actions.add_fixes(finding, *diagnostic);
    }
  }
  for (const GroupedFinding& finding : report.findings) {
    const auto diagnostic = diagnostic_within(finding, view, range);
    if (!diagnostic) continue;
    const auto owner = std::ranges::find(report.kernels, finding.kernel, &KernelReport::name);
    const KernelReport* kernel = owner == report.kernels.end() ? nullptr : &*owner;
    if (kernel && !finding.assumptions.empty()) {
      actions.add_statement(*kernel, finding.arguments, {*diagnostic});
    }
    actions.add_ignores(finding, *diagnostic, kernel);
  }

  const auto is_within = [&](const SourceRange& place) {
    return place.file == view.path && overlap(view.locate(place).range, range);
  };
  for (const KernelReport& kernel : report.kernels) {
    if (is_within(kernel.range) ||
        std::ranges::any_of(kernel.launches, is_within, &LaunchReport::range)) {
      actions.add_statement(kernel, {}, {});
    }
  }
  return actions.take();
}

}  // namespace warpsight
