#include "server/workspace/check/callers.h"

#include <algorithm>

#include "analyzers/names/names.h"

namespace warpsight {
namespace {

// A common name may be mentioned everywhere, so only the nearest files are parsed for it.
constexpr int kMaxParsesPerUnit = 8;
constexpr int kMaxCallsPerFunction = 16;

void add_wanted(const std::vector<ExternalCall>& calls, const std::set<std::string>& identifiers,
                std::map<std::string, int>& counts, std::vector<ExternalCall>& wanted) {
  for (const ExternalCall& call : calls) {
    const bool may_be_wanted = std::ranges::any_of(identifiers, [&](const std::string& identifier) {
      return call.symbol.find(identifier) != std::string::npos;
    });
    if (may_be_wanted && identifiers.contains(kernel_identifier(call.symbol)) &&
        std::ranges::find(wanted, call) == wanted.end() &&
        ++counts[call.symbol] <= kMaxCallsPerFunction) {
      wanted.push_back(call);
    }
  }
}

}  // namespace

std::vector<std::vector<ExternalCall>> CallerSearch::search(
    Project& project, std::span<const Unit> units, std::span<const Result<FileReport>> reports,
    const FindCalls& find_calls) {
  std::map<std::string, const Result<FileReport>*> analysed;
  for (size_t i = 0; i < units.size(); ++i) analysed[units[i].file] = &reports[i];

  std::map<std::string, std::pair<Unit, std::set<std::string>>> missing;
  for (size_t i = 0; i < units.size(); ++i) {
    if (!reports[i]) continue;
    // Wishes add up, since a unit that has been given its callers may stop asking for them.
    Wish& wish = wishes_[units[i].file];
    const size_t before = wish.identifiers.size();
    wish.identifiers.insert(reports[i]->wants_callers_of.begin(),
                            reports[i]->wants_callers_of.end());
    if (wish.identifiers.size() > before) {
      wish.candidates = project.units_mentioning({wish.identifiers.begin(), wish.identifiers.end()},
                                                 units[i].file);
      int parses = 0;
      std::erase_if(wish.candidates, [&](const Unit& candidate) {
        return !analysed.contains(candidate.file) && ++parses > kMaxParsesPerUnit;
      });
    }
    for (const Unit& candidate : wish.candidates) {
      if (analysed.contains(candidate.file)) continue;
      const std::set<std::string>& known = searched_[candidate.file].identifiers;
      if (std::ranges::includes(known, wish.identifiers)) continue;
      auto& identifiers =
          missing.try_emplace(candidate.file, candidate, known).first->second.second;
      identifiers.insert(wish.identifiers.begin(), wish.identifiers.end());
    }
  }

  std::vector<Query> queries;
  queries.reserve(missing.size());
  for (const auto& [file, query] : missing) {
    queries.emplace_back(query.first, std::vector(query.second.begin(), query.second.end()));
  }
  std::vector<Result<FileReport>> found = find_calls(queries);
  for (size_t i = 0; i < queries.size(); ++i) {
    const std::string& file = queries[i].first.file;
    if (found[i]) searched_[file] = {missing[file].second, std::move(found[i]->external_calls)};
  }

  std::vector<std::vector<ExternalCall>> callers(units.size());
  for (size_t i = 0; i < units.size(); ++i) {
    const Wish& wish = wishes_[units[i].file];
    std::map<std::string, int> counts;
    for (const Unit& candidate : wish.candidates) {
      if (const auto unit = analysed.find(candidate.file); unit == analysed.end()) {
        add_wanted(searched_[candidate.file].calls, wish.identifiers, counts, callers[i]);
      } else if (const Result<FileReport>& report = *unit->second) {
        add_wanted(report->external_calls, wish.identifiers, counts, callers[i]);
      }
    }
  }
  return callers;
}

std::vector<std::string> CallerSearch::files() const {
  std::vector<std::string> files;
  files.reserve(searched_.size());
  for (const auto& entry : searched_) files.push_back(entry.first);
  return files;
}

}  // namespace warpsight
