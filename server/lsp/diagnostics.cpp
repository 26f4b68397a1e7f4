#include "server/lsp/diagnostics.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analyzers/compile/files.h"
#include "server/lsp/kernel_summary.h"

namespace warpsight {
namespace {

namespace lsp = protocol::lsp;

constexpr const char* kSource = "warpsight";
constexpr const char* kNotAnalyzed = "not-analyzed";
constexpr const char* kSetup = "setup";

int lsp_severity(Severity severity) {
  switch (severity) {
    case Severity::Error: return lsp::kError;
    case Severity::Warning: return lsp::kWarning;
    case Severity::Hint: break;
  }
  return lsp::kHint;
}

// Where the document shows a finding. One that lies in another file is shown at its part in this
// one, or at the kernel defined here that inlines it.
const SourceRange* anchor(const GroupedFinding& finding, const std::string& path,
                          const Report& report) {
  if (finding.range.file == path) return &finding.range;
  for (const RelatedLocation& related : finding.related) {
    if (related.range.file == path) return &related.range;
  }
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.range.file == path &&
        (kernel.name == finding.kernel || std::ranges::count(finding.also_in, kernel.name) > 0)) {
      return &kernel.range;
    }
  }
  return nullptr;
}

// A kernel from a header is shown at its launch in this document.
const SourceRange* anchor(const KernelReport& kernel, const std::string& path) {
  if (kernel.range.file == path) return &kernel.range;
  for (const LaunchReport& launch : kernel.launches) {
    if (launch.range.file == path) return &launch.range;
  }
  return nullptr;
}

}  // namespace

lsp::Diagnostic settings_diagnostic(const std::string& file, const SourceText& text, int line,
                                    const std::string& message) {
  const std::string place = fmt::format("{}:{}: ", file, line);
  line = std::clamp(line, 1, text.line_count());
  const int end = static_cast<int>(text.line(line).size()) + 1;
  return {to_lsp_range(text, {file, line, 1, line, end}), lsp::kWarning, kSetup, kSource,
          message.substr(message.starts_with(place) ? place.size() : 0)};
}

std::optional<lsp::Diagnostic> diagnostic_of(const GroupedFinding& finding,
                                             const DocumentView& view) {
  const SourceRange* range = anchor(finding, view.path, view.result.report);
  if (!range) return std::nullopt;
  lsp::Diagnostic diagnostic{view.locate(*range).range, lsp_severity(finding.severity),
                             finding.rule, kSource, finding.message};
  if (range != &finding.range) {
    diagnostic.message = fmt::format("in {}:{}: {}", files::name(finding.range.file),
                                     finding.range.line, finding.message);
    diagnostic.relatedInformation.push_back({view.locate(finding.range), "found here"});
  }
  if (!finding.assumptions.empty()) {
    diagnostic.message += fmt::format(" (assumed: {})", fmt::join(finding.assumptions, "; "));
  }
  for (const RelatedLocation& related : finding.related) {
    diagnostic.relatedInformation.push_back({view.locate(related.range), related.message});
  }
  if (std::string page = view.page_of(finding.rule); !page.empty()) {
    diagnostic.codeDescription = {std::move(page)};
  }
  return diagnostic;
}

std::vector<lsp::Diagnostic> diagnostics_for(const DocumentView& view) {
  const Report& report = view.result.report;
  std::vector<lsp::Diagnostic> diagnostics;
  for (const GroupedFinding& finding : report.findings) {
    if (auto diagnostic = diagnostic_of(finding, view))
      diagnostics.push_back(std::move(*diagnostic));
  }

  std::set<SourceRange> explained;
  const auto explain = [&](const KernelReport& kernel, int severity, std::string_view verdict) {
    const SourceRange* range = anchor(kernel, view.path);
    if (!range || !explained.insert(*range).second) return;
    diagnostics.push_back({view.locate(*range).range, severity, kNotAnalyzed, kSource,
                           fmt::format("{} {}: {}", kernel.name, verdict, reason_of(kernel))});
  };
  for (const KernelReport& kernel : report.kernels) {
    if (kernel.status == KernelStatus::Analyzed) continue;
    explain(kernel, lsp::kInformation,
            is_skipped(kernel) ? "was not analysed" : "was only partly analysed");
  }
  for (const KernelReport& kernel : view.result.broken) {
    const auto is_same = [&](const KernelReport& shown) { return shown.range == kernel.range; };
    if (std::ranges::any_of(report.kernels, is_same)) {
      // A squiggle that came and went with every key would be a flicker too.
      explain(kernel, lsp::kHint, "is shown as it was before this edit");
    } else {
      explain(kernel, lsp::kInformation, "was not analysed");
    }
  }
  for (const Gap& gap : report.gaps) {
    if (gap.range.file == view.path && gap.kind <= GapKind::UnknownText && explained.empty()) {
      diagnostics.push_back({{},
                             lsp::kInformation,
                             kNotAnalyzed,
                             kSource,
                             "this file was not analysed: " + describe(gap)});
    }
  }
  for (const Error& problem : view.result.problems) {
    if (files::name(problem.file) != kSettingsFileName)
      diagnostics.push_back({{}, lsp::kWarning, kSetup, kSource, problem.message});
  }
  return diagnostics;
}

}  // namespace warpsight
