#include "server/render/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analyzers/model/units.h"
#include "protocol/spelling.h"
#include "server/render/excerpt.h"
#include "server/render/gap_text.h"
#include "server/render/kernel_text.h"
#include "server/render/profile_text.h"

namespace warpsight {
namespace {

// Past these, the rest waits for --verbose.
constexpr int64_t kMaxHints = 10;
constexpr size_t kMaxKernelsInTable = 12;
constexpr int kNameWidth = 100;

Ink ink_of(Severity severity) {
  switch (severity) {
    case Severity::Error: return Ink::Red;
    case Severity::Warning: return Ink::Yellow;
    case Severity::Hint: break;
  }
  return Ink::Cyan;
}

int64_t count_status(const Report& report, KernelStatus status) {
  return std::ranges::count(report.kernels, status, &KernelReport::status);
}

int64_t count_severity(const Report& report, Severity severity) {
  return std::ranges::count(report.findings, severity, &Finding::severity);
}

std::string fix_text(const Fix& fix) {
  return printable(fix.effect.empty() ? fix.title : fmt::format("{} ({})", fix.title, fix.effect));
}

class TextReport {
 public:
  TextReport(const Report& report, Sources& sources, const TextStyle& style)
      : report_(report), sources_(sources), style_(style) {}

  std::string render(const std::vector<std::string>& remarks) {
    for (const GroupedFinding& finding : report_.findings) {
      if (finding.severity != Severity::Hint || style_.verbose) paragraph(in_full(finding));
    }
    if (!style_.verbose) paragraph(brief_hints());
    paragraph(render_bsgs(report_, style_));
    if (style_.verbose) {
      const auto& measured = report_.links.measured;
      for (size_t i = 0; i < report_.kernels.size(); ++i) {
        const KernelReport& kernel = report_.kernels[i];
        if (kernel.status == KernelStatus::Skipped) continue;
        paragraph(
            render_kernel_details(kernel, style_) +
            render_counters(kernel, i < measured.size() ? measured[i] : std::nullopt, style_));
      }
    }
    if (style_.verbose || report_.kernels.size() <= kMaxKernelsInTable) {
      paragraph(render_kernel_table(report_, style_));
    }
    paragraph(render_measured_time(report_, style_));
    paragraph(not_analysed() + gaps() + notes());
    for (const std::string& text : remarks) out_ += printable(text) + "\n";
    return out_ + totals() + "\n" + describe_coverage(report_) + "\n";
  }

  std::string findings() {
    for (const GroupedFinding& finding : report_.findings) paragraph(in_full(finding));
    return out_;
  }

 private:
  void paragraph(const std::string& text) {
    if (!text.empty()) out_ += text + "\n";
  }

  std::string line(const SourceRange& range, Ink ink, std::string_view label,
                   std::string_view text) const {
    return fmt::format("{} {} {}\n", style_.paint(Ink::Bold, style_.place(range) + ":"),
                       style_.paint(ink, fmt::format("{}:", label)), text);
  }

  std::string headline(const Finding& finding) const {
    const std::string message = printable(finding.message);
    return line(
        finding.range, ink_of(finding.severity), protocol::spelling(finding.severity),
        fmt::format("{} [{}]",
                    finding.severity == Severity::Hint ? message : style_.paint(Ink::Bold, message),
                    finding.rule));
  }

  std::string remark(Ink ink, std::string_view label, std::string_view text) const {
    return fmt::format("      {} {} {}\n", style_.paint(Ink::Faint, "="),
                       style_.paint(ink, fmt::format("{}:", label)), text);
  }

  std::string in_full(const GroupedFinding& finding) {
    std::string out =
        headline(finding) + render_excerpt(sources_[finding.range.file], finding.range,
                                           ink_of(finding.severity), style_);
    if (!finding.kernel.empty()) {
      const std::string others =
          finding.also_in.empty() ? "" : fmt::format(" and {} more", finding.also_in.size());
      out +=
          remark(Ink::Bold, "kernel",
                 fmt::format("{}{}; evidence: {}", shortened(printable(finding.kernel), kNameWidth),
                             others, protocol::spelling(finding.evidence)));
    }
    if (!finding.assumptions.empty()) {
      out += remark(Ink::Bold, "assumed", printable(joined(finding.assumptions, "; ")));
    }
    if (const std::string saving = describe_saving(finding); !saving.empty())
      out += remark(Ink::Bold, "costs", saving);
    for (const Fix& fix : finding.fixes) {
      out += remark(Ink::Green, fix.safe ? "fix" : "unsafe fix", fix_text(fix));
    }
    for (const auto& [range, message] : finding.related) {
      out += line(range, Ink::Cyan, "note", printable(message)) +
             render_excerpt(sources_[range.file], range, Ink::Cyan, style_);
    }
    return out;
  }

  std::string brief_hints() const {
    std::string out;
    int64_t hints = 0;
    for (const Finding& finding : report_.findings) {
      if (finding.severity == Severity::Hint && ++hints <= kMaxHints) out += headline(finding);
    }
    if (hints > kMaxHints) {
      out += fmt::format("... and {}; --verbose shows all\n",
                         format_count(hints - kMaxHints, "more hint"));
    }
    return out;
  }

  // Instantiations that share a definition and a reason share a line.
  std::string not_analysed() const {
    std::string out;
    for (auto kernel = report_.kernels.begin(); kernel != report_.kernels.end();) {
      const auto next = std::find_if(kernel, report_.kernels.end(), [&](const KernelReport& other) {
        return other.range != kernel->range || other.reason != kernel->reason;
      });
      if (kernel->status != KernelStatus::Analyzed) {
        out += line(
            kernel->range, Ink::Yellow,
            kernel->status == KernelStatus::Skipped ? "not analysed" : "partly analysed",
            fmt::format("{}{}: {}", shortened(printable(kernel->name), kNameWidth),
                        next - kernel > 1 ? fmt::format(" and {} more", next - kernel - 1) : "",
                        printable(kernel->reason.value_or("no reason given"))));
      }
      kernel = next;
    }
    return out;
  }

  std::string gaps() const {
    std::string out;
    for (const GapGroup& group : gaps_beyond_reasons(report_)) {
      out += line(
          group.example->range, Ink::Yellow, "gap",
          fmt::format("{} [{}]", describe_group(group), protocol::spelling(group.example->kind)));
    }
    return out;
  }

  std::string note(std::string_view text) const {
    return fmt::format("{} {}\n", style_.paint(Ink::Cyan, "note:"), text);
  }

  std::string notes() const {
    std::string out;
    int64_t imperfect = 0;
    for (const FileSummary& file : report_.files) {
      if (file.file != file.unit || file.failure) continue;
      if (!file.errors.empty() || !file.missing_includes.empty()) {
        // With no kernel, no reason above says what went wrong.
        if (style_.verbose || report_.kernels.empty()) out += parse_problems(file);
        ++imperfect;
      }
    }
    if (imperfect > 0 && !style_.verbose) {
      out +=
          note(fmt::format("{} had parse errors or missing includes; `warpsight doctor` says more",
                           format_count(imperfect, "file")));
    }
    for (const std::string& text : report_.notes) out += note(printable(text));
    return out;
  }

  std::string parse_problems(const FileSummary& file) const {
    constexpr size_t kMaxErrors = 5;
    std::string out;
    if (!file.missing_includes.empty()) {
      out += note(fmt::format("{}: cannot find {}", style_.path(file.file),
                              printable(joined(file.missing_includes))));
    }
    for (const ParseError& error :
         std::span(file.errors).first(std::min(file.errors.size(), kMaxErrors))) {
      out += line(error.range, Ink::Cyan, "not parsed", printable(error.message));
    }
    return out;
  }

  std::string totals() const {
    std::vector<std::string> counts;
    for (const Severity severity : {Severity::Error, Severity::Warning, Severity::Hint}) {
      if (const int64_t count = count_severity(report_, severity); count > 0) {
        counts.push_back(
            style_.paint(ink_of(severity), format_count(count, protocol::spelling(severity))));
      }
    }
    std::vector<std::string> parts{!counts.empty()            ? joined(counts)
                                   : may_hide_faults(report_) ? "No findings in what was understood"
                                                              : "No findings"};
    if (report_.suppressed > 0) parts[0] += fmt::format(" ({} ignored)", report_.suppressed);

    int safe = 0;
    int unsafe = 0;
    for (const Finding& finding : report_.findings) {
      if (!finding.fixes.empty())
        ++(std::ranges::any_of(finding.fixes, &Fix::safe) ? safe : unsafe);
    }
    if (safe > 0) parts.push_back(fmt::format("--fix mends {}", safe));
    if (unsafe > 0) parts.push_back(fmt::format("--fix --unsafe-fixes mends {}", safe + unsafe));
    std::string score = fmt::format("score {} on {}", describe_score(report_.score), report_.arch);
    if (report_.arch_is_default) score += ", the default target";
    if (report_.score.overall && !report_.score.left_out.empty()) {
      score += fmt::format(" (left out: {})", printable(joined(report_.score.left_out)));
    }
    parts.push_back(score);
    return joined(parts, "; ");
  }

  const Report& report_;
  Sources& sources_;
  const TextStyle& style_;
  std::string out_;
};

}  // namespace

std::string render_text(const Report& report, Sources& sources, const TextStyle& style,
                        const std::vector<std::string>& remarks) {
  return TextReport(report, sources, style).render(remarks);
}

std::string render_run_text(const KernelRun& run, Sources& sources, const TextStyle& style) {
  std::string out;
  for (std::string_view rest = run.output; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    out += printable(line) + "\n";
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  const Report report{.findings = run.findings};
  out += TextReport(report, sources, style).findings();
  for (const Gap& gap : run.gaps)
    out += fmt::format("{}: gap: {}\n", style.place(gap.range), printable(gap.message));
  for (const SavedBuffer& saved : run.saved)
    out += fmt::format("Saved `{}` as {}\n", printable(saved.parameter), style.path(saved.file));
  return out + fmt::format("{} {} on the CPU, as {}: {}{}\n", run.stopped ? "Stopped" : "Ran",
                           printable(run.launch), run.arch,
                           run.findings.empty() ? "no findings"
                                                : format_count(std::ssize(run.findings), "finding"),
                           run.stopped        ? " so far"
                           : run.gaps.empty() ? ""
                                              : " in what was checked");
}

std::string render_applied_fixes(std::span<const AppliedFix> fixes, const TextStyle& style) {
  std::string out;
  for (const auto& [rule, range, fix] : fixes) {
    out += fmt::format("{}: {} {} [{}]\n", style.place(range), style.paint(Ink::Green, "fixed:"),
                       fix_text(fix), rule);
  }
  return out.empty() ? out : out + "\n";
}

std::string describe_coverage(const Report& report) {
  std::set<SourceRange> analysed;
  for (const KernelReport& kernel : report.kernels) {
    if (!is_skipped(kernel)) analysed.insert(kernel.range);
  }
  const int64_t siblings = std::ranges::count_if(report.kernels, [&](const KernelReport& kernel) {
    return is_skipped(kernel) && analysed.contains(kernel.range);
  });
  const int64_t partial = count_status(report, KernelStatus::Partial);
  const int64_t with_gaps = std::ranges::count_if(report.kernels, [](const KernelReport& kernel) {
    return kernel.status == KernelStatus::Analyzed && !kernel.gaps.empty();
  });
  const int64_t lost = std::ssize(lost_files(report));
  return fmt::format("{} analysed{}, {}{} not analysed{}{}",
                     format_count(count_status(report, KernelStatus::Analyzed), "kernel"),
                     with_gaps > 0 ? fmt::format(" ({} with gaps)", with_gaps) : "",
                     partial > 0 ? fmt::format("{} partly analysed, ", partial) : "",
                     count_status(report, KernelStatus::Skipped),
                     siblings > 0 ? fmt::format(" ({} of analysed templates)",
                                                format_count(siblings, "further instantiation"))
                                  : "",
                     lost > 0 ? "; " + format_count(lost, "file") + " not analysed" : "");
}

}  // namespace warpsight
