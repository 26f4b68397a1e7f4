#include "server/lsp/lenses.h"

#include <algorithm>
#include <map>

#include "server/lsp/kernel_summary.h"
#include "server/render/style.h"
#include "server/workspace/check/queries.h"

namespace warpsight {

namespace lsp = protocol::lsp;

std::vector<lsp::CodeLens> lenses_for(const DocumentView& view) {
  constexpr int kReasonWidth = 100;
  const Report& report = view.result.report;
  std::map<int, std::vector<size_t>> defined;  // by line
  std::map<SourceRange, std::vector<size_t>> launched;
  for (size_t index = 0; index < report.kernels.size(); ++index) {
    const KernelReport& kernel = report.kernels[index];
    if (kernel.range.file == view.path) defined[kernel.range.line].push_back(index);
    for (const LaunchReport& launch : kernel.launches) {
      if (launch.range.file != view.path || launch.range == kernel.range) continue;
      std::vector<size_t>& kernels = launched[launch.range];
      if (kernels.empty() || kernels.back() != index) kernels.push_back(index);
    }
  }
  std::map<int, const KernelReport*> broken;
  for (const KernelReport& kernel : view.result.broken) {
    if (kernel.range.file == view.path) broken.try_emplace(kernel.range.line, &kernel);
  }
  const auto why = [](const KernelReport& kernel) {
    return shortened(printable(reason_of(kernel)), kReasonWidth);
  };

  std::vector<lsp::CodeLens> lenses;
  const auto add = [&](SourceRange range, std::string title, const KernelReport& kernel) {
    if (range.end_line > range.line) {  // a lens may span only one line
      range.end_line = range.line;
      range.end_column = range.column;
    }
    lenses.push_back(
        {view.locate(range).range,
         {std::move(title),
          kShowKernel,
          {view.uri_of(view.path), kernel.name, std::to_string(kernel.range.line - 1)}}});
  };
  // A click shows the kernel that gave the lens its figures.
  const auto worst_of = [&](const std::vector<size_t>& kernels) -> const KernelReport& {
    return report.kernels[std::ranges::min(
        kernels, {}, [&](size_t index) { return rank_of(report, report.kernels[index]); })];
  };
  for (const auto& [line, kernels] : defined) {
    const KernelReport& worst = worst_of(kernels);
    std::string title = summarize_kernels(report, kernels);
    if (const auto now = broken.extract(line); now && !is_skipped(worst)) {
      title += " · not analysed since this edit: " + why(*now.mapped());
    }
    add(worst.range, std::move(title), worst);
  }
  for (const auto& [line, kernel] : broken) {
    add(kernel->range, "not analysed: " + why(*kernel), *kernel);
  }
  for (const auto& [range, kernels] : launched) {
    add(range, summarize_launches(report, kernels, range), worst_of(kernels));
  }
  std::ranges::stable_sort(lenses, {}, [](const lsp::CodeLens& lens) { return lens.range.start; });
  return lenses;
}

}  // namespace warpsight
