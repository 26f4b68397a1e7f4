#include "analyzers/frontend/attempts.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/error_causes.h"
#include "analyzers/frontend/instantiations.h"
#include "analyzers/frontend/reach.h"
#include "analyzers/frontend/repairs.h"
#include "analyzers/frontend/stubs.h"
#include "analyzers/frontend/system_folders.h"

namespace warpsight {
namespace {

constexpr int kMostRepairs = 3;

// Kernel definitions that do not compile, and functions where an error may have cost a launch.
int damage(Parse& parse) {
  int count = 0;
  for (const clang::FunctionDecl* function : user_functions(parse)) {
    if (!function->isThisDeclarationADefinition()) continue;
    const bool broken = parse.error_within(function->getSourceRange()) != nullptr;
    if (is_kernel(function)) {
      const auto instances =
          function->isDependentContext() ? instantiations_of(function) : std::vector{function};
      count += broken || (!instances.empty() && !reach_from(parse, instances.front())) ? 100 : 0;
    } else if (broken) {
      const clang::SourceManager& sources = parse.sources();
      const clang::SourceRange range =
          sources.getExpansionRange(function->getSourceRange()).getAsRange();
      const auto [file, begin] = sources.getDecomposedLoc(range.getBegin());
      count += sources.getBufferData(file)
                   .slice(begin, sources.getFileOffset(range.getEnd()))
                   .contains("<<<");
    }
  }
  return count;
}

struct Attempt {
  std::unique_ptr<Parse> parse;
  int damage = 0;
};

// Measuring the damage instantiates templates, which shows more that can be repaired.
Attempt parse_and_repair(const UnitInput& input, ParseSettings settings) {
  for (int round = 0;; ++round) {
    auto parse = input.preambles.parse(input.job, input.files, settings);
    const int count = damage(*parse);
    if (round == kMostRepairs || !repair(*parse, settings)) return {std::move(parse), count};
  }
}

bool has_toolkit(const Job& job) {
  return !toolkit_folders(job.toolkit).empty() && !standard_folders().cxx.empty();
}

// Whether a kernel runs a body that we invented. A few instantiations stand for a template.
// If `wanted` has any symbols, only those kernels count.
bool reaches_stub(Parse& parse, const std::vector<std::string>& wanted) {
  constexpr size_t kInstancesTried = 4;
  const auto is_stub = [&](const clang::FunctionDecl* function) {
    // A functor or a cast has no effect of its own to get wrong.
    return !function->isConstexpr() && function->getOverloadedOperator() != clang::OO_Call &&
           !stubbed_library(parse.file_of(function->getLocation())).empty();
  };
  // Kernels seldom call Thrust's algorithms, and its headers take ten seconds to parse.
  const bool is_likely = parse.stubs_read.size() > parse.stubs_read.count("Thrust");
  for (const clang::FunctionDecl* function : user_functions(parse)) {
    if (!function->isThisDeclarationADefinition() || !is_kernel(function)) continue;
    auto instances =
        function->isDependentContext() ? instantiations_of(function) : std::vector{function};
    if (instances.empty() && is_likely &&
        parse.file_of(function->getLocation()) ==
            parse.file_of(parse.sources().getLocForStartOfFile(parse.sources().getMainFileID()))) {
      return true;  // it will be instantiated later, and may
    }
    std::erase_if(instances, [&](const clang::FunctionDecl* instance) {
      return !wanted.empty() && !llvm::is_contained(wanted, symbol_of(instance));
    });
    instances.resize(std::min(instances.size(), kInstancesTried));
    for (const clang::FunctionDecl* instance : instances) {
      const Result<Reach> reach = reach_from(parse, instance);
      if (reach && llvm::any_of(reach->functions, is_stub)) return true;
    }
  }
  return false;
}

bool toolkit_may_help(const UnitInput& input, const Parse& parse) {
  const std::vector<std::string> folders = toolkit_folders(input.job.toolkit);
  for (const std::string& name : parse.missing_includes) {
    if (llvm::any_of(folders, [&](const std::string& folder) {
          return input.files.exists(fmt::format("{}/{}", folder, name));
        }))
      return true;
  }
  return may_lack_toolkit(parse);
}

}  // namespace

std::string instantiation_text(const std::vector<std::string>& names, const std::string& label) {
  std::string text = "\n\n";
  for (const std::string& name : names) {
    // A name comes from a profile or a setting: it may only ever be an expression.
    if ((name + label).find_first_of(";{}#\"\\/\n") == std::string::npos)
      text +=
          fmt::format("static_assert(sizeof(&{}), \"{}\");\n", name, label.empty() ? name : label);
  }
  return text;
}

OrGap<std::unique_ptr<Parse>> best_parse(const UnitInput& input, const Target& gpu,
                                         const std::vector<std::string>& instantiations) {
  const Job& job = input.job;
  const JobFiles::Entry& source = input.files.look(job.file);
  if (source.kind == JobFiles::Kind::Refused) return input.files.refusals().front();
  if (!source.text)
    return make_gap(GapKind::FileRefused, {job.file, 1, 1, 1, 1}, "it is not a regular file");
  ParseSettings settings{.sm = gpu.arch.sm, .suffix = gpu.suffix, .own_bytes = source.bytes + 1};
  settings.texts[job.file] = *source.text + instantiation_text(instantiations);

  auto [best, least] = parse_and_repair(input, std::move(settings));
  const auto attempt = [&](bool ParseSettings::* option, bool wins_ties = false) {
    ParseSettings changed = best->settings();
    changed.*option = true;
    auto [other, count] = parse_and_repair(input, std::move(changed));
    if (wins_ties
            ? count > least
            : std::pair(count, other->errors.size()) >= std::pair(least, best->errors.size())) {
      return;
    }
    least = count;
    best = std::move(other);
  };
  if (lacks_standard_library(*best)) attempt(&ParseSettings::standard_library);
  if (job.options.standard.empty() && lacks_cxx20(*best)) {
    attempt(&ParseSettings::cxx20);
  }
  if (has_toolkit(job)) {
    const bool stubbed =
        !best->stubs_read.empty() && job.find_calls_of.empty() && reaches_stub(*best, job.to_run);
    if (stubbed || (least > 0 && toolkit_may_help(input, *best)))
      attempt(&ParseSettings::toolkit_headers, stubbed);
  }
  if (const std::string more = completed_instantiations(*best, instantiations); !more.empty()) {
    ParseSettings completed = best->settings();
    completed.texts[job.file] += more;
    best.reset();
    best = parse_and_repair(input, std::move(completed)).parse;
  }
  return std::move(best);
}

}  // namespace warpsight
