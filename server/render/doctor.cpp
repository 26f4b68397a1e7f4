#include "server/render/doctor.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "analyzers/model/units.h"
#include "server/render/gap_text.h"
#include "server/render/text.h"

namespace warpsight {
namespace {

constexpr size_t kMaxListed = 10;

// Things that share a cause, by that cause.
using Causes = std::map<std::string, std::vector<std::string>>;
using Cause = Causes::value_type;

std::vector<const Cause*> commonest_first(const Causes& causes) {
  std::vector<const Cause*> ranked;
  for (const Cause& cause : causes) ranked.push_back(&cause);
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const Cause* cause) { return cause->second.size(); });
  return ranked;
}

class Doctor {
 public:
  Doctor(const Report& report, const TextStyle& style) : report_(report), style_(style) {}

  std::string render() const {
    Causes unanalysed;
    for (const KernelReport& kernel : report_.kernels) {
      if (kernel.status == KernelStatus::Analyzed) continue;
      unanalysed[kernel.reason.value_or("no reason given")].push_back(
          fmt::format("{} ({})", printable(kernel.name), style_.place(kernel.range)));
    }
    Causes gaps;
    for (const GapGroup& group : gaps_beyond_reasons(report_))
      gaps[describe_group(group)].push_back(style_.place(group.example->range));
    Causes missing;
    Causes errors;
    for (const FileSummary& file : report_.files) {
      if (file.file != file.unit) continue;
      for (const std::string& name : file.missing_includes) {
        missing[name].push_back(style_.path(file.file));
      }
      if (!file.errors.empty()) {
        errors[file.errors[0].message].push_back(style_.place(file.errors[0].range));
      }
    }
    return setup() + section("Not analysed, or only in part", unanalysed, unanalysed.size()) +
           section("Gaps", gaps, gaps.size()) + section("Missing includes", missing, kMaxListed) +
           section("First parse error of each file", errors, kMaxListed) +
           fmt::format("\n{}\n  {}\n", style_.paint(Ink::Bold, "What would help most"), advice());
  }

 private:
  std::string paths(const std::vector<std::string>& files, std::string_view otherwise) const {
    std::vector<std::string> shown;
    for (const std::string& file : files) {
      if (!file.empty()) shown.push_back(style_.path(file));
    }
    return shown.empty() ? std::string(otherwise) : joined(shown);
  }

  std::string toolkit() const {
    const std::optional<Toolkit>& toolkit = report_.setup.toolkit;
    if (!toolkit) return "none; using the built-in CUDA headers";
    return printable(fmt::format(
        "CUDA {} in {} (through {}), {} nvcc; its headers served {}",
        toolkit->version.empty() ? "of unknown version" : toolkit->version, toolkit->root,
        toolkit->found_through, toolkit->nvcc.empty() ? "without" : "with",
        format_count(std::ranges::count_if(report_.files, &FileSummary::used_toolkit), "file")));
  }

  std::string setup() const {
    const Setup& setup = report_.setup;
    std::string out;
    const auto row = [&](std::string_view label, std::string_view text) {
      out += fmt::format("{}{}\n", style_.paint(Ink::Bold, fmt::format("{:10}", label)), text);
    };
    row("toolkit", toolkit());
    row("database", paths(setup.databases, "none; include folders are found from the sources"));
    row("settings", paths({setup.settings_file}, "none"));
    row("target",
        fmt::format("{} with the peak rates of {}, {}", report_.arch, report_.gpu,
                    setup.arch_source.empty() ? "by default" : "from " + setup.arch_source));
    row("profiles", paths(setup.profiles, "none"));
    row("sources", fmt::format("{}; {}", format_count(std::ssize(report_.files), "file"),
                               describe_coverage(report_)));
    for (const std::string& note : report_.notes) row("note", printable(note));
    return out;
  }

  std::string section(std::string_view title, const Causes& causes, size_t limit) const {
    if (causes.empty()) return {};
    const auto listed = [&](size_t count, size_t most) {
      return style_.verbose ? count : std::min(count, most);
    };
    const auto rest = [](std::string_view indent, size_t count) {
      return count == 0 ? "" : fmt::format("{}... and {} more (--verbose)\n", indent, count);
    };
    std::string out = "\n" + style_.paint(Ink::Bold, title) + "\n";
    std::vector<const Cause*> ranked = commonest_first(causes);
    ranked.resize(listed(ranked.size(), limit));
    for (const Cause* cause : ranked) {
      out += "  " + printable(cause->first) + "\n";
      const size_t shown = listed(cause->second.size(), 3);
      for (size_t i = 0; i < shown; ++i) out += "    " + cause->second[i] + "\n";
      out += rest("    ", cause->second.size() - shown);
    }
    return out + rest("  ", causes.size() - ranked.size());
  }

  // The remedy that the most kernel definitions wait for, of the gaps that `counts`.
  template <class Counts>
  std::optional<std::pair<std::string, int64_t>> commonest_remedy(Counts counts) const {
    std::map<std::string, std::set<SourceRange>> remedies;
    for (const KernelReport& kernel : report_.kernels) {
      for (const Gap& gap : kernel.gaps) {
        if (counts(gap)) remedies[gap.remedy].insert(kernel.range);
      }
    }
    for (const Gap& gap : report_.gaps) {
      if (gap.kind == GapKind::FileRefused && counts(gap)) remedies[gap.remedy].insert(gap.range);
    }
    if (remedies.empty()) return std::nullopt;
    const auto& [remedy, kernels] = *std::ranges::max_element(
        remedies, {}, [](const auto& entry) { return entry.second.size(); });
    std::string sentence = printable(remedy);
    sentence.front() = static_cast<char>(std::toupper(sentence.front()));
    return std::pair(sentence, std::ssize(kernels));
  }

  std::string advice() const {
    const int64_t assumed = std::ranges::count_if(report_.kernels, [](const KernelReport& kernel) {
      return std::ranges::count(kernel.launches, LaunchOrigin::Assumed, &LaunchReport::origin) > 0;
    });
    // A template of which some instantiations were analysed is not lost.
    const auto loses_kernel = [](const Gap& gap) {
      return gap.kind != GapKind::InstantiationLimit &&
             (info_of(gap.kind).status == KernelStatus::Skipped || gap.kind == GapKind::StepLimit ||
              gap.kind == GapKind::UnseenCall || gap.kind == GapKind::NoValidLaunch);
    };
    if (const auto best = commonest_remedy(loses_kernel)) {
      return fmt::format("{}. That may bring back {}.", best->first,
                         format_count(best->second, "kernel"));
    }
    const auto is_ours_to_close = [](const Gap& gap) {
      return !gap.setting.empty() || gap.kind == GapKind::Stub || gap.kind == GapKind::InactiveCode;
    };
    if (const auto best = commonest_remedy(is_ours_to_close)) {
      return fmt::format("{}. That may close a gap in {}.", best->first,
                         format_count(best->second, "kernel"));
    }
    // Without the header that defines a project's word for __global__, no kernel is even seen.
    const auto lacking = std::ranges::find(report_.gaps, GapKind::MissingInclude, &Gap::kind);
    if (report_.kernels.empty() && lacking != report_.gaps.end())
      return "No kernel was found, but a header is missing: " + printable(lacking->remedy) + ".";
    if (report_.kernels.empty()) {
      return "No kernel was found. Name the folder that holds them, or the macros that enable "
             "them with -D.";
    }
    if (report_.setup.arch_source.empty()) {
      return "Name your GPU, such as arch = \"H100\" in .warpsight.toml: occupancy and the "
             "roofline depend on it.";
    }
    if (assumed > 0) {
      return fmt::format(
          "State the launches of the {} that nothing here launches, in [[kernel]] "
          "tables in .warpsight.toml.",
          format_count(assumed, "kernel"));
    }
    if (report_.setup.profiles.empty()) {
      return "Add a profile, with --profile or `profiles` in the settings, to rank findings by "
             "measured time.";
    }
    return "Nothing: the set-up is complete.";
  }

  const Report& report_;
  const TextStyle& style_;
};

}  // namespace

std::string render_doctor(const Report& report, const TextStyle& style) {
  return Doctor(report, style).render();
}

}  // namespace warpsight
