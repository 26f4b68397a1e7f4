#include "server/worker/wire.h"

#include <fmt/core.h>

#include "server/worker/bytes.h"

namespace warpsight {

std::string encode_job(const Job& job) { return packed(job); }

Job decode_job(std::string_view bytes) { return unpacked<Job>(bytes); }

std::string encode_answer(const Result<FileReport>& answer) {
  return answer ? packed(true, *answer) : packed(false, answer.error().message);
}

std::string encode_runnable(const Runnable& runnable) { return packed(runnable); }

Runnable decode_runnable(std::string_view bytes) { return unpacked<Runnable>(bytes); }

bool run_alike(const Runnable& a, const Runnable& b) {
  const auto essence = [](const Runnable& kernel) {
    const Terms terms(kernel.terms);
    std::string text = packed<SourceRange>(kernel.problem, kernel.program);
    for (const LaunchSite& site : kernel.sites) {
      std::vector<Term> roots = site.arguments;
      for (const auto* size : {&site.grid, &site.block})
        roots.insert(roots.end(), size->begin(), size->end());
      roots.push_back(site.dynamic_shared_bytes);
      for (const Term root : roots) {
        const bool is_pointer =
            terms.bits(root) == 64 && region_of(terms.value(root).value_or(0)) != 0;
        text +=
            (is_pointer ? std::to_string(offset_of(*terms.value(root))) : terms.to_string(root)) +
            ',';
      }
    }
    return text;
  };
  return essence(a) == essence(b);
}

Result<FileReport> decode_answer(std::string_view bytes) {
  try {
    if (unpack<bool>(bytes)) return unpack<FileReport>(bytes);
    return Error{unpack<std::string>(bytes)};
  } catch (const std::exception& error) {
    return Error{fmt::format("the analysis gave an unreadable answer: {}", error.what())};
  }
}

}  // namespace warpsight
