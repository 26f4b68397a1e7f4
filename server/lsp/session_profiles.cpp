// The commands that import, list and remove stored profiles.
#include <algorithm>
#include <charconv>

#include "analyzers/compile/files.h"
#include "analyzers/model/units.h"
#include "protocol/uri.h"
#include "server/lsp/session.h"
#include "server/render/style.h"
#include "server/workspace/profiles/profile_import.h"

namespace warpsight {

namespace json = protocol::json;
namespace lsp = protocol::lsp;
using protocol::ErrorCode;
using protocol::to_json;

// Where the documents of the project that holds `member` look for runs.
std::string LspSession::store_for(const std::string& member) const {
  const std::string store = files::absolute(find_workspace(member));
  return files::is_within(member, store) ? store : folder_of(member);
}

void LspSession::import_profile(const Arguments& arguments, const Reply& reply) {
  expect_arguments(arguments.size() == 1 || arguments.size() == 2,
                   "a profile's URI, and perhaps that of a file in the project that it is for");
  const std::string profile =
      files::absolute(protocol::path_of_uri(arguments.front()).value_or(arguments.front()));
  const auto holds_profile = [&](const std::string& folder) {
    return files::is_within(profile, folder);
  };
  const std::string store = store_for(
      arguments.size() == 2                                              ? path_of(arguments.back())
      : folders_.empty() || std::ranges::any_of(folders_, holds_profile) ? profile
                                                                         : folders_.front());
  const std::string name = printable(files::name(profile));
  const std::string token = progress_.begin("importing " + name, {});
  in_background<std::vector<ImportedRun>>(
      [profile, store] { return import_profiles({profile}, store); },
      [this, reply, name, token](Result<std::vector<ImportedRun>> runs) {
        progress_.end(token);
        if (!runs) return reply.fail({ErrorCode::RequestFailed, printable(runs.error().message)});
        const auto& [run, is_new, linked] = runs->front();
        if (is_new) forget_survey();
        workspace_.look_at_disk();
        show_message(linked > 0 ? lsp::kInformation : lsp::kWarning,
                     fmt::format("{} {}: {} ({}); {}.", is_new ? "Imported" : "Already imported",
                                 name, format_count(run.kernels, "kernel"), printable(run.format),
                                 describe_links(runs->front())));
        json::value answer = to_json(run);
        answer.as_object()["linked"] = linked;
        reply(std::move(answer));
      });
}

void LspSession::list_profiles(const Reply& reply) {
  std::set<std::string> stores;
  for (const std::string& folder : folders_) stores.insert(store_for(folder));
  for (const auto& document : documents_) stores.insert(store_for(document.first));
  json::array all;
  for (const std::string& store : stores) {
    const Result<std::vector<StoredRun>> runs = ProfileStore(store).list();
    if (!runs) return reply.fail({ErrorCode::RequestFailed, printable(runs.error().message)});
    for (const StoredRun& run : *runs)
      all.emplace_back(to_json(run)).as_object()["project"] = protocol::uri_of_path(store);
  }
  reply(std::move(all));
}

void LspSession::remove_profile(const Arguments& arguments, const Reply& reply) {
  expect_arguments(arguments.size() == 2, "a run's id, and the URI of its project");
  int64_t id = 0;
  std::from_chars(arguments[0].data(), arguments[0].data() + arguments[0].size(), id);
  const ProfileStore store(store_for(path_of(arguments[1])));
  const Result<std::vector<StoredRun>> runs = store.list();
  if (runs && std::ranges::count(*runs, id, &StoredRun::id) == 0)
    return reply.fail(
        {ErrorCode::RequestFailed, "no stored run has the id " + printable(arguments[0])});
  if (const Result<void> removed = store.remove(std::array{id}); !removed)
    return reply.fail({ErrorCode::RequestFailed, printable(removed.error().message)});
  forget_survey();
  workspace_.look_at_disk();
  reply(nullptr);
}

}  // namespace warpsight
