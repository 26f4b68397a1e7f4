// The faults of settings files, each shown on its own line of its file.
#include "server/lsp/diagnostics.h"
#include "server/lsp/session.h"
#include "server/workspace/settings/settings_faults.h"

namespace warpsight {

namespace lsp = protocol::lsp;

void LspSession::check_settings_of(const std::string& path) {
  const std::string file = find_settings_file(path);
  std::error_code ignored;
  const auto modified = std::filesystem::last_write_time(file, ignored);
  if (!file.empty() && std::exchange(settings_files_[file].checked, modified) != modified) {
    in_background<std::vector<Error>>([file] { return find_settings_faults(file); },
                                      [this, file, modified](Result<std::vector<Error>> faults) {
                                        SettingsFile& known = settings_files_[file];
                                        if (!faults || known.checked.value_or(modified) != modified)
                                          return;
                                        known.faults = std::move(*faults);
                                        publish_settings_faults();
                                      });
  }
  publish_settings_faults();
}

void LspSession::publish_settings_faults() {
  for (auto& [file, known] : settings_files_) {
    std::set<std::pair<int, std::string>> faults;
    const auto add = [&, &settings = file](const std::vector<Error>& errors) {
      for (const Error& error : errors) {
        if (error.file == settings) faults.emplace(error.line, error.message);
      }
    };
    std::error_code ignored;
    if (std::filesystem::exists(file, ignored)) add(known.faults);
    for (const auto& document : documents_) {
      const DocumentReport* report = workspace_.report(document.first);
      if (report && workspace_.is_current(document.first)) add(report->problems);
    }
    if (std::exchange(known.published, faults) == faults) continue;
    Sources sources(workspace_.texts(), WorkLimits{}.source_bytes);
    lsp::PublishDiagnosticsParams params{uri_of(file)};
    for (const auto& [line, message] : faults)
      params.diagnostics.push_back(settings_diagnostic(file, sources[file], line, message));
    dispatcher_.notify("textDocument/publishDiagnostics", protocol::to_json(params));
  }
}

}  // namespace warpsight
