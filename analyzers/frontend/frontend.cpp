#include "analyzers/frontend/frontend.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "analyzers/frontend/attempts.h"
#include "analyzers/frontend/declarations.h"
#include "analyzers/frontend/host/host.h"
#include "analyzers/frontend/inactive.h"
#include "analyzers/frontend/instantiations.h"
#include "analyzers/frontend/lower/lower.h"
#include "analyzers/frontend/missing_headers.h"
#include "analyzers/frontend/recipes.h"

namespace warpsight {
namespace {

constexpr size_t kMostErrorsListed = 50;

struct Kernel {
  const clang::FunctionDecl* declaration = nullptr;
  Gap problem;  // why there is none
};

LaunchSite site_of(const ExternalCall& call, const clang::FunctionDecl* kernel, Terms& terms) {
  LaunchSite site{.range = call.range};
  for (int axis = 0; axis < 3; ++axis) {
    if (call.grid) site.grid[axis] = terms.constant((*call.grid)[axis], 32);
    if (call.block) site.block[axis] = terms.constant((*call.block)[axis], 32);
  }
  if (call.dynamic_shared_bytes)
    site.dynamic_shared_bytes = terms.constant(*call.dynamic_shared_bytes, 64);
  for (const ParameterField& field : fields_of(kernel)) {
    const auto known = llvm::find_if(call.arguments, [&](const KnownArgument& argument) {
      return argument.parameter == field.parameter && argument.offset == field.offset;
    });
    site.arguments.push_back(
        known == call.arguments.end() ? 0 : terms.constant(known->value, field.bytes * 8));
  }
  return site;
}

class ClangUnit : public ParsedUnit {
 public:
  ClangUnit(const UnitInput& input, const Target& gpu, std::unique_ptr<Parse> parse)
      : job_(input.job), gpu_(gpu), parse_(std::move(parse)) {
    const Job& job = input.job;
    HostResults host = run_host_code(*parse_, job, gpu, contents_.terms);

    if (parse_->hides_launch) {
      ParseSettings settings = parse_->settings();
      settings.host_pass = true;
      host_pass_ = input.preambles.parse(job_, input.files, std::move(settings));
      host = run_host_code(*host_pass_, job, gpu, contents_.terms);
      instantiate_for(host, input);
    }
    for (HostLaunch& launch : host.launches)
      launches_[symbol_of(launch.kernel)].push_back(std::move(launch.site));
    for (auto& [kernel, gap] : host.gaps) {
      (kernel ? launch_gaps_[symbol_of(kernel)] : contents_.report.gaps).push_back(std::move(gap));
    }
    contents_.host_faults = std::move(host.faults);
    contents_.report.memory_operations = std::move(host.memory_operations);
    contents_.report.external_calls = std::move(host.external_calls);
    asked_ = instantiations_asked_for(*parse_);
    if (job.find_calls_of.empty()) list_functions();
    describe_file(input.files);
    if (!job_.unsaved.empty() && !kernels_.empty()) recipes_.emplace(input, *parse_);
  }

  UnitContents& contents() override { return contents_; }

  OrGap<KernelProgram> lower(size_t index) override { return lower(index, false); }
  OrGap<KernelProgram> lower_to_run(size_t index) override { return lower(index, true); }

  std::vector<LaunchSite> launches_to_run(size_t index, bool from_wrappers) override {
    auto& found = launches_to_run_[from_wrappers];
    if (!found) {
      found.emplace();
      const auto purpose = from_wrappers ? HostPurpose::RunWrappers : HostPurpose::Run;
      for (HostLaunch& launch :
           run_host_code(host_pass_ ? *host_pass_ : *parse_, job_, gpu_, contents_.terms, purpose)
               .launches) {
        (*found)[symbol_of(launch.kernel)].push_back(std::move(launch.site));
      }
    }
    return (*found)[contents_.kernels[index].symbol];
  }

  std::optional<std::string> recipe(size_t index) override {
    if (!recipes_ || !kernels_[index].declaration) return std::nullopt;
    const Result<Reach> reach = reach_from(*parse_, kernels_[index].declaration);
    if (!reach || reach->functions.empty()) return std::nullopt;
    return recipes_->of(*reach);
  }

  const Landmarks& landmarks() const override { return recipes_->landmarks(); }

 private:
  OrGap<KernelProgram> lower(size_t index, bool computes) {
    const Kernel& kernel = kernels_[index];
    OrGap<KernelProgram> program =
        kernel.declaration ? lower_kernel(*parse_, kernel.declaration, computes) : kernel.problem;
    if (program) return program;
    Gap gap = program.error();
    gap.range = contents_.kernels[index].range;
    if (gap.kind != GapKind::CompileError || parse_->missing_includes.empty()) return gap;
    return missing_include_gap(gap.range, gap.message + "; ");
  }

  Gap missing_include_gap(SourceRange range, const std::string& lead) {
    if (header_remedy_.empty()) header_remedy_ = missing_header_remedy(*parse_);
    Gap gap = make_gap(GapKind::MissingInclude, std::move(range),
                       lead + "not found: " + llvm::join(parse_->missing_includes, ", "));
    gap.remedy = header_remedy_;
    return gap;
  }

  static Kernel broken(std::string message) {
    return {nullptr, make_gap(GapKind::CompileError, {}, std::move(message))};
  }

  // Templates that only the host pass launches do not exist in the device pass until named.
  void instantiate_for(const HostResults& host, const UnitInput& input) {
    std::vector<std::string> names;
    for (const HostLaunch& launch : host.launches) {
      if (!launch.kernel->isTemplateInstantiation()) continue;
      clang::PrintingPolicy policy = launch.kernel->getASTContext().getPrintingPolicy();
      policy.SuppressUnwrittenScope = true;
      llvm::raw_string_ostream out(names.emplace_back());
      launch.kernel->getNameForDiagnostic(out, policy, true);
    }
    if (names.empty()) return;
    ParseSettings settings = parse_->settings();
    settings.texts[job_.file] += instantiation_text(names);
    parse_ = input.preambles.parse(job_, input.files, std::move(settings));
  }

  bool owns(const std::string& file) const {
    return file == job_.file || llvm::is_contained(job_.owned_headers, file);
  }

  void add_kernel(const clang::FunctionDecl* written, Kernel kernel, bool assumed) {
    KernelSource source{.symbol = kernel.declaration ? symbol_of(kernel.declaration) : "",
                        .name = written->getQualifiedNameAsString(),
                        .range = parse_->range_of(written->getLocation()),
                        .definition = parse_->range_of(written->getSourceRange()),
                        .assumed_instantiation = assumed,
                        .visible_elsewhere = written->isExternallyVisible() && !assumed};
    if (!source.symbol.empty()) {
      source.launches = std::move(launches_[source.symbol]);
      source.gaps = std::move(launch_gaps_[source.symbol]);
      source.asked_as = asked_[source.symbol];
    }
    for (const ExternalCall& call : job_.callers) {
      if (call.symbol == source.symbol && kernel.declaration)
        source.launches.push_back(site_of(call, kernel.declaration, contents_.terms));
    }
    const bool asked_for =
        kernel.declaration && kernel.declaration->isTemplateInstantiation() && !assumed;
    if (source.launches.empty() && !asked_for && !owns(source.range.file)) return;
    contents_.kernels.push_back(std::move(source));
    kernels_.push_back(std::move(kernel));
  }

  // With the first of a few plausible arguments that compile.
  Kernel assume_instantiation(const clang::FunctionDecl* pattern) {
    Kernel first{nullptr, make_gap(GapKind::NoInstantiation, {},
                                   "it is a template that nothing instantiates")};
    if (const CompileError* error = parse_->error_within(pattern->getSourceRange())) {
      return broken("it does not compile: " + describe(*parse_, *error));
    }
    const clang::FunctionTemplateDecl* declared = pattern->getDescribedFunctionTemplate();
    if (!declared || pattern->isInvalidDecl() || pattern->getDeclContext()->isDependentContext())
      return first;
    const clang::ASTContext& context = parse_->context();
    for (const clang::QualType type : {context.FloatTy, context.IntTy}) {
      for (const int number : {32, 128, 4, 1}) {
        const clang::FunctionDecl* instance = parse_->assume_instantiation(declared, type, number);
        if (instance && reach_from(*parse_, instance)) return {instance};
      }
    }
    return first;
  }

  void list_functions() {
    std::set<clang::SourceLocation> keywords;
    for (const clang::FunctionDecl* function : user_functions(*parse_)) {
      if (const auto* keyword = function->getAttr<clang::CUDAGlobalAttr>()) {
        keywords.insert(parse_->sources().getExpansionLoc(keyword->getLocation()));
      }
      if (!function->isThisDeclarationADefinition()) continue;
      const auto* device = function->getAttr<clang::CUDADeviceAttr>();
      if (device && !device->isImplicit() && owns(parse_->file_of(function->getLocation()))) {
        contents_.report.device_functions.push_back(
            {function->getQualifiedNameAsString(), parse_->range_of(function->getLocation())});
      }
      if (!is_kernel(function)) continue;
      if (!function->isDependentContext()) {
        add_kernel(function, {function}, false);
        continue;
      }
      const std::vector<const clang::FunctionDecl*> instances = instantiations_of(function);
      for (const clang::FunctionDecl* instance : instances) add_kernel(function, {instance}, false);
      if (instances.empty() && owns(parse_->file_of(function->getLocation())))
        add_kernel(function, assume_instantiation(function), true);
    }
    if (!parse_->errors.empty()) list_vanished(keywords);
    list_inactive();
  }

  // One that has an active definition too is only another way of writing it.
  void list_inactive() {
    for (auto& [name, gap] : find_inactive_kernels(*parse_)) {
      const auto is_same = [&](const KernelSource& kernel) {
        return kernel.name == name || kernel.name.ends_with("::" + name);
      };
      if (!owns(gap.range.file) || llvm::any_of(contents_.kernels, is_same)) continue;
      contents_.kernels.push_back({.name = name, .range = gap.range, .definition = gap.range});
      kernels_.push_back({nullptr, std::move(gap)});
    }
  }

  // A kernel that an error kept out of the AST is still a kernel that was not analysed.
  void list_vanished(std::set<clang::SourceLocation>& seen) {
    const llvm::Regex definition(
        R"(^([^;{(]|_\([^)]*\))*[^A-Za-z0-9_]([A-Za-z_][A-Za-z0-9_]*[A-Za-z0-9]|[A-Za-z])[[:space:]]*\([^;]*\{)");
    for (clang::SourceLocation keyword : parse_->kernel_keywords) {
      keyword = parse_->sources().getExpansionLoc(keyword);
      if (!parse_->is_users(keyword) || !seen.insert(keyword).second ||
          !owns(parse_->file_of(keyword)))
        continue;
      const auto [file, offset] = parse_->sources().getDecomposedLoc(keyword);
      llvm::SmallVector<llvm::StringRef> groups;
      if (!definition.match(parse_->sources().getBufferData(file).substr(offset, 2000), &groups))
        continue;
      const CompileError* nearest = &parse_->errors.front();
      for (const CompileError& error : parse_->errors) {
        if (error.location <= keyword.getLocWithOffset(static_cast<int>(groups[0].size())))
          nearest = &error;
      }
      const SourceRange range = parse_->range_of(keyword);
      contents_.kernels.push_back({.name = groups[2].str(), .range = range, .definition = range});
      kernels_.push_back(broken("it could not be parsed: " + describe(*parse_, *nearest)));
    }
  }

  void describe_file(const JobFiles& job_files) {
    FileReport& report = contents_.report;
    report.file = job_.file;
    report.used_toolkit = parse_->settings().toolkit_headers;
    report.missing_includes.assign(parse_->missing_includes.begin(),
                                   parse_->missing_includes.end());
    std::set<std::string> files;
    for (const clang::FileID file : parse_->user_files)
      files.insert(parse_->file_of(parse_->sources().getLocForStartOfFile(file)));
    report.dependencies.assign(files.begin(), files.end());
    const SourceRange start{job_.file, 1, 1, 1, 1};
    for (const Gap& refusal : job_files.refusals()) {
      report.errors.push_back({start, describe(refusal)});
      report.gaps.push_back(refusal);
    }
    const size_t refusals = report.errors.size();
    for (const CompileError& error : parse_->errors) {
      // An instantiation's errors are its kernel's reason, and may be of our own assuming.
      if (error.instantiating || report.errors.size() >= kMostErrorsListed) continue;
      const bool users = parse_->is_users(error.location);
      report.errors.push_back({users ? parse_->range_of(error.location) : start,
                               users ? error.message : describe(*parse_, error)});
    }
    // A kernel that these reach has its own gap. Elsewhere they may hide a launch, or a macro.
    if (!parse_->missing_includes.empty()) {
      report.gaps.push_back(missing_include_gap(start, ""));
      report.gaps.back().affects = {Aspect::Launches};
    } else if (report.errors.size() > refusals) {
      const ParseError& first = report.errors[refusals];
      report.gaps.push_back(make_gap(GapKind::CompileError, first.range, first.message));
      report.gaps.back().affects = {Aspect::Launches};
    }
  }

  const Job& job_;
  Target gpu_;
  std::unique_ptr<Parse> parse_;
  std::unique_ptr<Parse> host_pass_;  // where the device pass hides launches
  std::array<std::optional<std::map<std::string, std::vector<LaunchSite>>>, 2> launches_to_run_;
  std::optional<Recipes> recipes_;
  UnitContents contents_;
  std::vector<Kernel> kernels_;  // parallel to contents_.kernels
  std::map<std::string, std::vector<LaunchSite>> launches_;
  std::map<std::string, std::vector<Gap>> launch_gaps_;
  std::map<std::string, std::vector<std::string>> asked_;
  std::string header_remedy_;
};

}  // namespace

OrGap<std::unique_ptr<ParsedUnit>> ParsedUnit::parse(
    const UnitInput& input, const Target& gpu, const std::vector<std::string>& instantiations) {
  OrGap<std::unique_ptr<Parse>> parse = best_parse(input, gpu, instantiations);
  if (!parse) return parse.error();
  return std::unique_ptr<ParsedUnit>(std::make_unique<ClangUnit>(input, gpu, std::move(*parse)));
}

}  // namespace warpsight
