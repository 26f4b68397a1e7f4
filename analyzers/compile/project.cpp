#include "analyzers/compile/project.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <tuple>

#include "analyzers/compile/files.h"
#include "analyzers/compile/include_graph.h"
#include "analyzers/compile/scan.h"
#include "analyzers/compile/unit_flags.h"

namespace warpsight {
namespace {

// Bounds the search for includers and callers beyond the folders that were asked for.
constexpr size_t kProjectEntries = 200'000;

// A file taken as a translation unit.
struct Candidate {
  const Source* source = nullptr;
  Unit unit;
  Closure closure;

  bool includes(const Source* other) const { return closure.contains(other); }

  bool mentions(const std::string& identifier, const Source* except) const {
    return source->outline.mentions(identifier) ||
           std::ranges::any_of(closure, [&](const auto& included) {
             return included.first != except && included.first->outline.mentions(identifier);
           });
  }
};
using Candidates = std::vector<const Candidate*>;

bool is_header(const std::string& path) {
  const FileKind kind = kind_of(path);
  return kind == FileKind::CudaHeader || kind == FileKind::Header || kind == FileKind::Fragment;
}

bool is_cpp(const std::string& path) {
  return kind_of(path) != FileKind::Python && kind_of(path) != FileKind::Foreign;
}

// Those that no other includes. Of files that include each other, the first stands for all.
Candidates outermost(const Candidates& all) {
  Candidates kept;
  for (const Candidate* file : all) {
    const auto encloses = [&](const Candidate* other) {
      return other->includes(file->source) &&
             (!file->includes(other->source) || other->unit.file < file->unit.file);
    };
    if (file->unit.in_database || std::ranges::none_of(all, encloses)) kept.push_back(file);
  }
  return kept;
}

// The includer that is surest to see the header's kernels, and to launch them.
const Candidate* best_includer(const Source& header, const Candidates& candidates) {
  Candidates includers;
  std::ranges::copy_if(candidates, std::back_inserter(includers),
                       [&](const Candidate* candidate) { return candidate->includes(&header); });
  if (includers.empty()) return nullptr;
  return std::ranges::max(includers, {}, [&](const Candidate* includer) {
    const auto kernels_named = std::ranges::count_if(header.outline.kernels, [&](const auto& name) {
      return includer->mentions(name, &header);
    });
    const std::string& file = includer->unit.file;
    return std::tuple(includer->closure.at(&header), kernels_named, includer->unit.in_database,
                      files::stem(file) == files::stem(header.path),
                      files::shared_depth(file, header.path), -std::ssize(includer->closure));
  });
}

}  // namespace

class Project::State {
 public:
  explicit State(ProjectSettings settings)
      : settings_(std::move(settings)),
        graph_(settings_.unsaved, settings_.source_bytes, settings_.readable_roots),
        flags_(settings_),
        requested_folders_(settings_.project_folders.begin(), settings_.project_folders.end()) {}

  Result<Plan> plan(const std::vector<std::string>& paths) {
    if (flags_.error()) return *flags_.error();
    Plan plan;
    for (const std::string& path : paths) {
      if (auto error = add_sources(path, plan)) return *error;
    }
    std::ranges::sort(plan.sources);
    std::set<const Source*> seen;
    std::erase_if(plan.sources, [&](const std::string& path) {
      return !seen.insert(&graph_.source(path)).second;
    });
    plan.units = cover(plan.sources);
    flags_.report(plan);
    return plan;
  }

  std::vector<Unit> units_mentioning(const std::vector<std::string>& identifiers,
                                     const std::string& defining_file) {
    const Source* definer = &graph_.source(defining_file);
    Candidates mentioning;
    for (const std::string& path : project_files(defining_file)) {
      if (!is_cpp(path)) continue;
      const Source& source = graph_.source(path);
      const auto mentioned = [&](const std::string& name) { return source.outline.mentions(name); };
      if (&source == definer || std::ranges::none_of(identifiers, mentioned)) continue;
      // A header that merely declares the function is no caller; one that launches may be.
      const Candidate* unit = &candidate(path);
      if (is_header(path)) {
        unit = source.outline.launches ? best_includer(source, project_units(path)) : nullptr;
      }
      if (unit && unit->source != definer && !unit->includes(definer) &&
          std::ranges::count(mentioning, unit) == 0) {
        mentioning.push_back(unit);
      }
    }
    std::ranges::sort(mentioning, {}, [&](const Candidate* unit) {
      return std::pair(-files::shared_depth(unit->unit.file, defining_file), unit->unit.file);
    });
    std::vector<Unit> units;
    for (const Candidate* unit : mentioning) units.push_back(unit->unit);
    return units;
  }

  bool mentions(const std::string& file, const std::vector<std::string>& identifiers) {
    const Outline& outline = graph_.source(file).outline;
    return std::ranges::any_of(identifiers,
                               [&](const std::string& name) { return outline.mentions(name); });
  }

  bool mentions_anywhere(const std::string& member, const std::vector<std::string>& identifiers) {
    return std::ranges::any_of(project_files(member), [&](const std::string& file) {
      return is_cuda(file) && mentions(file, identifiers);
    });
  }

  std::vector<std::string> includes_of(const Unit& unit) {
    std::vector<std::string> paths;
    for (const auto& [source, certain] : candidate(unit.file).closure)
      paths.push_back(source->path);
    std::ranges::sort(paths);
    return paths;
  }

 private:
  std::optional<Error> add_sources(const std::string& written, Plan& plan) {
    const std::string path = files::absolute(written);
    if (!settings_.unsaved.contains(path) && !files::is_readable(path, settings_.readable_roots)) {
      return Error{fmt::format("cannot read {}: it lies outside the root", written)};
    }
    if (files::is_file(path) || settings_.unsaved.contains(path)) {
      plan.sources.push_back(path);
      return std::nullopt;
    }
    if (!files::is_folder(path)) {
      return Error{fmt::format(
          "cannot read {}: {}", written,
          files::exists(path) ? "it is not a regular file or a folder" : "no such file or folder")};
    }
    requested_folders_.insert(path);
    const Scan scan = scan_folder(
        path, {.excludes = excludes_for(path), .readable_roots = settings_.readable_roots});
    std::ranges::copy_if(scan.files, std::back_inserter(plan.sources),
                         [&](const std::string& file) { return is_cuda(file); });
    plan.problems.insert(plan.problems.end(), scan.problems.begin(), scan.problems.end());
    std::map<std::string_view, std::vector<std::string_view>> foreign;
    for (const std::string& file : scan.files) {
      if (const auto language = foreign_language(file))
        foreign[*language].push_back(files::name(file));
    }
    for (const auto& [language, names] : foreign) {
      plan.problems.push_back(fmt::format(
          "{} is not supported, so {}{} not checked", language, names.front(),
          names.size() == 1 ? " was" : fmt::format(" and {} more were", names.size() - 1)));
    }
    return std::nullopt;
  }

  IgnoreRules excludes_for(const std::string& folder) const {
    IgnoreRules rules;
    for (std::string glob : settings_.excludes) {
      // As shells and find(1) have taught people to write them.
      if (glob.starts_with("./")) glob.erase(0, 1);
      if (glob.starts_with("*/")) glob.insert(0, "*");
      if (glob.starts_with('/')) rules.add("/", glob);
      rules.add(files::absolute(settings_.exclude_base), glob);
      rules.add(folder, glob);
    }
    return rules;
  }

  bool is_cuda(const std::string& path) {
    const FileKind kind = kind_of(path);
    if (kind == FileKind::Cuda || kind == FileKind::CudaHeader) return true;
    if (kind == FileKind::Fragment || kind == FileKind::Foreign) return false;
    const Outline& outline = graph_.source(path).outline;
    if (kind == FileKind::Python) return outline.mentions("__global__");
    return !outline.kernels.empty() || outline.launches;
  }

  std::string readable_project_root(const std::string& folder) const {
    const std::string top = files::project_root(folder);
    std::string root = folder;
    while (root != top && files::is_readable(files::parent(root), settings_.readable_roots)) {
      root = files::parent(root);
    }
    return root;
  }

  // A folder that was asked for is searched whole, even if it does not look like a project.
  std::string root_of(const std::string& file) {
    const auto [known, is_new] = roots_.try_emplace(files::parent(file));
    if (is_new) known->second = readable_project_root(known->first);
    if (files::exists(known->second + "/.git")) return known->second;
    for (const std::string& folder : requested_folders_) {
      if (files::is_within(known->second, folder)) return folder;
    }
    return known->second;
  }

  const Candidate& candidate(const std::string& path) {
    const auto [known, is_new] = candidates_.try_emplace(path);
    Candidate& made = known->second;
    if (is_new) {
      made.source = &graph_.source(path);
      made.unit = flags_.unit_for(path);
      made.closure = graph_.follow(path, root_of(path), made.unit.options);
    }
    return made;
  }

  const std::vector<std::string>& project_files(const std::string& member) {
    const auto [known, is_new] = project_files_.try_emplace(root_of(member));
    if (is_new) {
      const ScanOptions options{.excludes = excludes_for(known->first),
                                .max_entries = kProjectEntries,
                                .readable_roots = settings_.readable_roots};
      known->second = scan_folder(known->first, options).files;
    }
    return known->second;
  }

  // Every CUDA translation unit of the project that `member` belongs to.
  const Candidates& project_units(const std::string& member) {
    const auto [known, is_new] = project_units_.try_emplace(root_of(member));
    if (is_new) {
      Candidates all;
      for (const std::string& path : project_files(member)) {
        if (is_cpp(path) && !is_header(path) && (is_cuda(path) || flags_.compiles_as_cuda(path))) {
          all.push_back(&candidate(path));
        }
      }
      known->second = outermost(all);
    }
    return known->second;
  }

  // Whether a .cu file may be included by another. This spares most from following every unit.
  bool may_be_included(const Candidate& file) {
    if (!is_cpp(file.unit.file) || file.unit.in_database || file.source->outline.mentions("main"))
      return false;
    const std::string& path = file.unit.file;
    const auto [known, is_new] = included_names_.try_emplace(root_of(path));
    if (is_new) {
      for (const std::string& other : project_files(path)) {
        if (kind_of(other) != FileKind::Cuda && kind_of(other) != FileKind::CudaHeader) continue;
        for (const IncludeLine& line : graph_.source(other).outline.includes) {
          known->second.insert(files::name(line.name));
        }
      }
    }
    return known->second.contains(files::name(path));
  }

  std::vector<Unit> cover(const std::vector<std::string>& sources) {
    std::map<const Source*, Unit> units;
    const auto own = [&](const Candidate* owner, const std::string& header) {
      const auto [unit, is_new] = units.try_emplace(owner->source, owner->unit);
      if (is_new) unit->second.requested = false;
      unit->second.owned_headers.push_back(header);
    };

    Candidates compiled;
    for (const std::string& path : sources) {
      if (!is_header(path)) compiled.push_back(&candidate(path));
    }
    Candidates chosen = outermost(compiled);
    std::erase_if(chosen, [&](const Candidate* file) {
      return may_be_included(*file) &&
             std::ranges::count(project_units(file->unit.file), file) == 0 &&
             best_includer(*file->source, project_units(file->unit.file));
    });
    for (const Candidate* file : chosen) units.emplace(file->source, file->unit);

    Candidates orphans;
    for (const std::string& path : sources) {
      const Source& header = graph_.source(path);
      if (units.contains(&header)) continue;
      const Candidate* owner = best_includer(header, chosen);
      if (!owner) {
        owner = best_includer(header, project_units(path));
        if (owner) chosen.push_back(owner);
      }
      owner ? own(owner, path) : orphans.push_back(&candidate(path));
    }

    const Candidates lone_headers = outermost(orphans);
    for (const Candidate* file : lone_headers) units.emplace(file->source, file->unit);
    for (const Candidate* orphan : orphans) {
      if (units.contains(orphan->source)) continue;
      if (const Candidate* owner = best_includer(*orphan->source, lone_headers)) {
        own(owner, orphan->unit.file);
      } else {
        units.emplace(orphan->source, orphan->unit);
      }
    }

    std::vector<Unit> sorted;
    sorted.reserve(units.size());
    for (auto& [source, unit] : units) sorted.push_back(std::move(unit));
    std::ranges::sort(sorted, {}, &Unit::file);
    return sorted;
  }

  const ProjectSettings settings_;
  IncludeGraph graph_;
  UnitFlags flags_;
  std::set<std::string> requested_folders_;
  std::map<std::string, std::string> roots_;  // by folder
  std::map<std::string, Candidate> candidates_;
  // These three by root.
  std::map<std::string, std::vector<std::string>> project_files_;
  std::map<std::string, Candidates> project_units_;
  std::map<std::string, std::set<std::string_view>> included_names_;
};

Project::Project(ProjectSettings settings) : state_(std::make_unique<State>(std::move(settings))) {}
Project::Project(Project&&) noexcept = default;
Project& Project::operator=(Project&&) noexcept = default;
Project::~Project() = default;

Result<Plan> Project::plan(const std::vector<std::string>& paths) { return state_->plan(paths); }

std::vector<Unit> Project::units_mentioning(const std::vector<std::string>& identifiers,
                                            const std::string& defining_file) {
  return state_->units_mentioning(identifiers, defining_file);
}

bool Project::mentions(const std::string& file, const std::vector<std::string>& identifiers) {
  return state_->mentions(file, identifiers);
}

bool Project::mentions_anywhere(const std::string& member,
                                const std::vector<std::string>& identifiers) {
  return state_->mentions_anywhere(member, identifiers);
}

std::vector<std::string> Project::includes_of(const Unit& unit) {
  return state_->includes_of(unit);
}

}  // namespace warpsight
