// `tune`: one kernel's variants, ranked by predicted time.
#include <algorithm>

#include "analyzers/compile/files.h"
#include "server/cli/commands.h"
#include "server/cli/terminal.h"
#include "server/render/json.h"
#include "server/render/sweep_text.h"
#include "server/workspace/settings/launch_syntax.h"
#include "server/workspace/workers/worker_pool.h"

namespace warpsight {
namespace {

Result<SweepRequest> request_of(const TuneOptions& options) {
  SweepRequest request{.subject = {.request = options.request},
                       .kernel = options.kernel,
                       .keep_grid = options.keep_grid};
  request.subject.request.paths = {options.path};
  Choices& choices = request.choices;
  for (const std::string_view macro : options.macros) {
    const size_t equals = std::min(macro.find('='), macro.size() - 1);
    const auto values = macro.empty() ? std::vector<std::string_view>()
                                      : files::split(macro.substr(equals + 1), ",");
    if (equals == 0 || values.empty())
      return Error{"--macro is '" + std::string(macro) + "'; write it as NAME=16,32"};
    choices.macros.push_back(
        {std::string(macro.substr(0, equals)), {values.begin(), values.end()}});
  }
  for (const std::string& list : options.blocks) {
    for (const std::string_view block : files::split(list, ",")) choices.blocks.emplace_back(block);
  }
  choices.template_arguments = options.templates;
  if (request.kernel.empty() && !options.launches.empty())
    request.kernel = options.launches.front().substr(0, options.launches.front().find('<'));
  // One launch with plain sizes is what the variants start from. Any other is a choice too.
  const auto fixed =
      options.launches.size() == 1 ? parse_launch(options.launches.front()) : Error{};
  const auto is_in_launch = [&](const auto& macro) {
    return options.launches.front().find(macro.first) != std::string::npos;
  };
  if (fixed && std::ranges::none_of(choices.macros, is_in_launch)) {
    request.subject.request.launches = {*fixed};
    if (options.kernel.empty()) request.kernel = fixed->kernel;
  } else {
    choices.launches = options.launches;
    request.pin_sizes = options.launches.empty();
  }
  if (choices.macros.empty() && choices.blocks.empty() && choices.template_arguments.empty() &&
      choices.launches.empty())
    return Error{"give what to vary: --macro NAME=16,32, --block 128,32x8 or --template ARGS"};
  Result<Settings> settings = load_settings(find_settings_file(files::absolute(options.path)));
  if (!settings) return settings.error();
  request.subject.settings = std::move(*settings);
  return request;
}

Result<Sweep> sweep_with_progress(SweepRequest request, JobRunner& runner) {
  Progress progress;
  request.concurrency = runner.concurrency();
  request.on_progress = std::bind_front(&Progress::show, &progress, "tuning");
  return run_sweep(std::move(request),
                   [&](const Subject& subject) { return check_subject(subject, runner); });
}

}  // namespace

int run_tune(const TuneOptions& options) {
  Result<SweepRequest> request = request_of(options);
  if (!request) return fail(request.error());
  WorkerPool workers(options.jobs);
  const Result<Sweep> sweep = sweep_with_progress(std::move(*request), workers);
  if (!sweep) return fail(sweep.error());
  TextStyle style = style_for(stdout);
  style.verbose = options.verbose;
  return print(options.format == "json" ? render_json(*sweep, style.base_folder)
                                        : render_sweep_text(*sweep, style),
               sweep->variants.front().dropped.empty() ? kExitPassed : kExitFindings);
}

}  // namespace warpsight
