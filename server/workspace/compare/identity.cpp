#include "server/workspace/compare/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <deque>
#include <filesystem>
#include <map>
#include <numeric>

#include "analyzers/compile/files.h"
#include "analyzers/names/names.h"
#include "protocol/unicode.h"

namespace warpsight {
namespace {

constexpr int kNeighbours = 2;  // lines of code on each side

std::string code_in(const SourceText& source, const SourceRange& range) {
  const size_t start = source.offset(range.line, range.column);
  const size_t end = std::max(start, source.offset(range.end_line, range.end_column));
  return squeezed_code(std::string_view(source.text()).substr(start, end - start));
}

std::string neighbours(const SourceText& source, int line) {
  std::string out;
  for (const int step : {-1, 1}) {
    int found = 0;
    for (int at = line + step; at >= 1 && at <= source.line_count() && found < kNeighbours;
         at += step) {
      const std::string code = squeezed_code(source.line(at));
      found += !code.empty();
      out += code;
    }
    out += '\n';
  }
  return out;
}

// A finding's own `kernel` will not do: in a helper, that is whichever caller suffers most.
class KernelsByPlace {
 public:
  explicit KernelsByPlace(const Report& report) {
    for (const KernelReport& kernel : report.kernels) {
      const SourceRange& whole = kernel.definition.line > 0 ? kernel.definition : kernel.range;
      kernels_.try_emplace({whole.file, whole.line, whole.column}, &kernel, whole.end_line);
    }
  }

  const KernelReport* around(const SourceRange& range) const {
    const auto after = kernels_.upper_bound({range.file, range.line, range.column});
    if (after == kernels_.begin()) return nullptr;
    const auto& [start, entry] = *std::prev(after);
    return std::get<0>(start) == range.file && range.line <= entry.second ? entry.first : nullptr;
  }

 private:
  std::map<std::tuple<std::string, int, int>, std::pair<const KernelReport*, int>> kernels_;
};

template <class... Parts>
std::string key_of(const Parts&... parts) {
  return ((parts + '\0') + ...);
}

}  // namespace

std::string squeezed_code(std::string_view text) {
  std::string out;
  while (!text.empty()) {
    size_t taken = 1;
    if (text.starts_with("//")) {
      taken = text.find_first_of("\r\n");
    } else if (text.starts_with("/*")) {
      taken = std::min(text.find("*/", 2), text.size()) + 2;
    } else if (static_cast<unsigned char>(text.front()) > ' ') {
      out += text.front();
    }
    text.remove_prefix(std::min(taken, text.size()));
  }
  return protocol::valid_utf8(out);
}

std::string text_digest(std::string_view text) {
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~0ULL, ~0ULL, true, true> crc;  // CRC-64/XZ
  crc.process_bytes(text.data(), text.size());
  return fmt::format("{:016x}", crc.checksum());
}

std::vector<FindingIdentity> identify_findings(const Report& report, Sources& sources,
                                               const std::string& root) {
  std::vector<size_t> by_place(report.findings.size());
  std::iota(by_place.begin(), by_place.end(), 0);
  std::ranges::stable_sort(
      by_place, {}, [&](size_t i) -> const SourceRange& { return report.findings[i].range; });

  const KernelsByPlace kernels(report);
  std::map<std::string, int> repeats;
  std::vector<FindingIdentity> identities(report.findings.size());
  for (const size_t i : by_place) {
    const Finding& finding = report.findings[i];
    const SourceRange& range = finding.range;
    const SourceText& source = sources[range.file];
    const KernelReport* kernel = kernels.around(range);
    const bool inside = !root.empty() && files::is_within(range.file, root);
    const std::string line = squeezed_code(source.line(range.line));
    FindingIdentity& identity = identities[i];
    identity = {.rule = finding.rule,
                .severity = finding.severity,
                .file = protocol::valid_utf8(
                    inside ? std::filesystem::path(range.file).lexically_relative(root).string()
                           : range.file),
                .kernel = kernel ? protocol::valid_utf8(kernel_identifier(kernel->name)) : "",
                .code = kernel && kernel->range == range ? "" : code_in(source, range),
                .line_digest = text_digest(line),
                .context_digest = text_digest(key_of(line, neighbours(source, range.line)))};
    const std::string key = key_of(identity.rule, identity.file, identity.kernel, identity.code);
    identity.id = text_digest(key + std::to_string(repeats[key]++));
  }
  return identities;
}

std::vector<std::optional<size_t>> match_findings(std::span<const FindingIdentity> now,
                                                  std::span<const FindingIdentity> before) {
  using Id = const FindingIdentity&;
  // What must agree besides the rule and the code, from the surest sign to the weakest.
  static constexpr std::string (*kSigns[])(Id) = {
      [](Id id) { return key_of(id.file, id.kernel, id.context_digest); },
      [](Id id) { return key_of(id.file, id.kernel, id.line_digest); },
      [](Id id) { return key_of(id.kernel, id.line_digest); },
      [](Id id) { return key_of(id.file, id.kernel); },
      [](Id id) { return id.code.empty() ? id.file : id.line_digest; },
  };
  std::vector<std::optional<size_t>> matches(now.size());
  std::vector<bool> taken(before.size());
  for (const auto sign : kSigns) {
    std::map<std::string, std::deque<size_t>> waiting;
    const auto queue_of = [&](Id id) -> auto& {
      return waiting[key_of(id.rule, id.code, sign(id))];
    };
    for (size_t i = 0; i < before.size(); ++i) {
      if (!taken[i]) queue_of(before[i]).push_back(i);
    }
    for (size_t i = 0; i < now.size(); ++i) {
      if (matches[i]) continue;
      std::deque<size_t>& queue = queue_of(now[i]);
      if (queue.empty()) continue;
      matches[i] = queue.front();
      taken[queue.front()] = true;
      queue.pop_front();
    }
  }
  return matches;
}

FindingChanges changes_between(std::span<const FindingIdentity> before,
                               std::span<const FindingIdentity> now) {
  FindingChanges changes;
  std::vector<bool> kept(before.size());
  for (const std::optional<size_t> match : match_findings(now, before)) {
    changes.is_new.push_back(!match ||
                             now[changes.is_new.size()].severity < before[*match].severity);
    if (match) kept[*match] = true;
  }
  for (size_t i = 0; i < before.size(); ++i) {
    if (!kept[i]) changes.missing.push_back(i);
  }
  return changes;
}

}  // namespace warpsight
