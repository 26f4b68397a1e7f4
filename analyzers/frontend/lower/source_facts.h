// What translation needs to know of the source, so that it can do without Clang's headers.
#pragma once

#include <functional>
#include <set>
#include <span>

#include "analyzers/model/program.h"

namespace warpsight {

// Which part of an assignment an instruction at its operator stands for.
enum class SiteRole : uint8_t { Whole, Load, Store };

struct Point {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  auto operator<=>(const Point&) const = default;
};

struct SourceFacts {
  // Given an inlining chain, innermost first.
  std::function<Site(std::span<const Point>, SiteRole)> site_of;
  // Given a global's symbol or a private variable's name.
  std::function<void(const std::string&, MemoryObject&)> describe_object;
  std::vector<int64_t> parameter_addresses;
  std::set<std::string> undefined;  // the symbols of users' functions that have no body here
  // The library whose stub a file is, if its bodies are our invention; else empty.
  std::function<std::string_view(std::string_view file)> stub_of;
};

}  // namespace warpsight
