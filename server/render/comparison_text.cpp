#include "server/render/comparison_text.h"

#include <fmt/core.h>

#include <algorithm>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/escape.h"
#include "server/render/gap_text.h"
#include "server/render/kernel_text.h"

namespace warpsight {
namespace {

std::string heading_of(const KernelComparison& pair) {
  if (!pair.before || !pair.after) return pair.after ? "added" : "removed";
  Verdict verdict;
  pair.add_to(verdict);
  return fmt::format(
      "{}{}{}{}{}", verdict.word(), pair.speedup ? ", " + describe(*pair.speedup) : "",
      pair.covers_less ? ", but it covers less of the data" : "",
      pair.before->name == pair.after->name ? "" : ", was " + printable(pair.before->name),
      pair.same_stand_ins ? "" : ", with other assumed sizes");
}

// The figures that differ: name, before, after, trend.
std::vector<std::vector<std::string>> figure_rows(const KernelComparison& pair) {
  std::vector<std::vector<std::string>> rows;
  for (const auto& [metric, before, after, trend] : pair.figures) {
    if (trend == Trend::Same || before == after) continue;
    rows.push_back({in_words(std::string(protocol::spelling(metric))),
                    describe_figure(before, metric), describe_figure(after, metric),
                    std::string(protocol::spelling(trend))});
    if (metric == Metric::Time) std::ranges::rotate(rows, rows.end() - 1);
  }
  return rows;
}

// Calls `visit(label, range, text)` for each finding that changed, and for each side's gaps.
template <class Visit>
void for_each_remark(const VersionComparison& comparison, const Report& after, Visit visit) {
  for (const auto& [label, findings] : {std::pair("new", &comparison.added),
                                        {"gone", &comparison.gone},
                                        {"hidden by a gap", &comparison.hidden}}) {
    for (const GroupedFinding* finding : *findings) {
      visit(fmt::format("{} ({})", label, protocol::spelling(finding->severity)), finding->range,
            fmt::format("{} [{}]", printable(finding->message), finding->rule));
    }
  }
  for (const auto side : {&KernelComparison::before, &KernelComparison::after}) {
    const bool is_after = side == &KernelComparison::after;
    std::vector<const KernelReport*> kernels;
    for (const KernelComparison& pair : comparison.pairs) {
      if (pair.*side && (is_after || pair.has_uneven_gaps())) kernels.push_back(pair.*side);
    }
    for (const GapGroup& group :
         group_gaps(kernels, std::span(after.gaps).first(is_after ? after.gaps.size() : 0)))
      visit(is_after ? "gap after" : "gap before", group.example->range, describe_group(group));
  }
}

// Each kernel that was run, and its results; or those of the whole, if that says more.
std::vector<std::pair<std::string, const Results*>> results_to_show(
    const VersionComparison& comparison) {
  std::vector<std::pair<std::string, const Results*>> shown;
  for (const KernelComparison& pair : comparison.pairs) {
    if (pair.results)
      shown.emplace_back(
          comparison.pairs.size() == 1 ? "Results" : "Results of " + printable(pair.after->name),
          &*pair.results);
  }
  if (std::ranges::none_of(
          shown, [&](const auto& each) { return each.second->state == comparison.results.state; }))
    shown.emplace_back("Results", &comparison.results);
  return shown;
}

std::string totals(const VersionComparison& comparison, const Report& after) {
  return fmt::format("on {}, with {} new, {} gone and {} remaining findings", after.arch,
                     comparison.added.size(), comparison.gone.size(), comparison.remaining.size());
}

}  // namespace

std::vector<std::string> describe_results(const Results& results, const std::string& base_folder) {
  std::vector<std::string> lines{std::string(protocol::spelling(results.state))};
  if (const auto& witness = results.witness) {
    lines[0] += ": " + witness->message;
    for (const auto& [side, launch, store] :
         {std::tuple("before", witness->launch, witness->before_store),
          {"after", witness->after_launch, witness->after_store}}) {
      lines.push_back(
          fmt::format("{}: {}{}", side, launch,
                      store ? fmt::format(", stored at {}:{}",
                                          display_path(store->file, base_folder), store->line)
                            : ""));
    }
  } else if (results.reason) {
    lines[0] += ": " + *results.reason + (results.remedy ? "; " + *results.remedy : "");
  } else {
    lines[0] += fmt::format(" in {} of {}, which is a test and no proof",
                            format_count(results.elements, "element"),
                            format_count(std::ssize(results.tested), "run"));
  }
  if (!results.left_out.empty()) {
    lines.push_back(fmt::format("left out: {}{}", results.left_out.front(),
                                results.left_out.size() > 1
                                    ? fmt::format("; and {} more", results.left_out.size() - 1)
                                    : ""));
  }
  for (std::string& line : lines) line = printable(line);
  return lines;
}

std::string render_comparison_text(const VersionComparison& comparison, const Report& after,
                                   const TextStyle& style) {
  std::string out;
  for (const KernelComparison& pair : comparison.pairs) {
    if (!pair.differs()) continue;
    out += fmt::format("{}: {}\n", style.paint(Ink::Bold, printable(pair.kernel().name)),
                       heading_of(pair));
    for (const auto& row : figure_rows(pair))
      out += fmt::format("  {:18}{} -> {} ({})\n", row[0], row[1], row[2], row[3]);
    out += '\n';
  }
  for_each_remark(comparison, after,
                  [&](const std::string& label, const SourceRange& range, const std::string& text) {
                    out += fmt::format("{}: {}: {}\n", style.place(range), label, text);
                  });
  for (const std::string& note : after.notes) out += "note: " + printable(note) + "\n";
  for (const auto& [title, results] : results_to_show(comparison))
    out += fmt::format("{}: {}\n", title,
                       joined(describe_results(*results, style.base_folder), "\n  "));
  return out + fmt::format("Verdict: {} {}\n", style.paint(Ink::Bold, comparison.verdict.word()),
                           totals(comparison, after));
}

std::string render_comparison_markdown(const VersionComparison& comparison, const Report& after,
                                       const std::string& base_folder) {
  std::string out = fmt::format("## Warpsight: {}\n\nCompared {}.\n", comparison.verdict.word(),
                                markdown_text(totals(comparison, after)));
  for (const auto& [title, results] : results_to_show(comparison)) {
    const std::vector<std::string> lines = describe_results(*results, base_folder);
    out += fmt::format("\n**{}:** {}\n", markdown_text(title), markdown_message(lines.front()));
    for (size_t i = 1; i < lines.size(); ++i)
      out += fmt::format("{}- {}\n", i == 1 ? "\n" : "", markdown_message(lines[i]));
  }
  for (const KernelComparison& pair : comparison.pairs) {
    if (!pair.differs()) continue;
    out += fmt::format("\n### {}: {}\n", markdown_code(printable(pair.kernel().name)),
                       markdown_text(heading_of(pair)));
    const auto rows = figure_rows(pair);
    if (!rows.empty()) out += "\n| Figure | Before | After | Trend |\n|---|--:|--:|---|\n";
    for (const auto& row : rows) out += "| " + joined(row, " | ") + " |\n";
  }
  out += '\n';
  for_each_remark(
      comparison, after,
      [&](const std::string& label, const SourceRange& range, const std::string& text) {
        out += fmt::format(
            "- {} {}: {}\n",
            markdown_code(fmt::format("{}:{}", display_path(range.file, base_folder), range.line)),
            label, markdown_message(text));
      });
  for (const std::string& note : after.notes)
    out += "- Note: " + markdown_message(printable(note)) + "\n";
  return out;
}

}  // namespace warpsight
