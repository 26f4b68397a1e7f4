#include "server/mcp/tools.h"

#include <algorithm>

#include "server/mcp/report_entries.h"

namespace warpsight::mcp {
namespace {

constexpr size_t kMaxErrorBytes = 1500;

constexpr Parameter kCursor{"cursor", Kind::Text,
                            "The last page's nextCursor; keep the other arguments."};
constexpr Parameter kMaxBytes{"maxBytes",          Kind::Integer, "The size of a page.",
                              kDefaultAnswerBytes, 4 << 10,       1 << 20};

const std::vector<Tool>& all_tools() {
  static const std::vector<Tool> tools = [] {
    std::vector<Tool> list{analyze_tool(),   list_kernels_tool(),   explain_kernel_tool(),
                           occupancy_tool(), import_profile_tool(), hotspots_tool(),
                           compare_tool(),   sweep_tool()};
    for (Tool& tool : list) {
      if (!tool.lists.empty()) tool.parameters.insert(tool.parameters.end(), {kCursor, kMaxBytes});
    }
    return list;
  }();
  return tools;
}

Entry of_type(std::string_view type) { return Entry().add("type", type); }

// It leaves room for more members, since answers will gain some.
Entry output_schema(const Tool& tool) {
  Entry properties;
  for (const std::string_view list : tool.lists) {
    properties.add(list, of_type("array").add("items", of_type("object")));
  }
  if (!tool.lists.empty()) {
    properties.add("total", of_type("integer")).add("nextCursor", of_type("string"));
  }
  return of_type("object").add("properties", properties);
}

json::object failure(std::string_view why) {
  const Entry text = of_type("text").add("text", clipped(why, kMaxErrorBytes));
  return Entry().add("content", Entries{text}).add("isError", true).members();
}

}  // namespace

json::array describe_tools() {
  json::array descriptions;
  for (const Tool& tool : all_tools()) {
    Entry hints = Entry().add("readOnlyHint", tool.read_only).add("openWorldHint", false);
    if (!tool.read_only) hints.add("destructiveHint", false).add("idempotentHint", true);
    descriptions.push_back(Entry()
                               .add("name", tool.name)
                               .add("title", tool.title)
                               .add("description", tool.description)
                               .add("inputSchema", json::value(schema_of(tool.parameters)))
                               .add("outputSchema", output_schema(tool))
                               .add("annotations", hints)
                               .members());
  }
  return descriptions;
}

json::object call_tool(std::string_view name, const json::object& arguments,
                       const Workbench& bench) try {
  const Tool& tool = *std::ranges::find(all_tools(), name, &Tool::name);
  const Arguments checked(arguments, tool.parameters);
  return page_of(
      tool.run(checked, bench), checked.text(kCursor.name),
      checked.has(kMaxBytes.name) ? checked.integer(kMaxBytes.name) : kDefaultAnswerBytes);
} catch (const Error& error) {
  return failure(error.message);
} catch (const std::exception& error) {
  return failure(fmt::format("internal error: {}", error.what()));
}

}  // namespace warpsight::mcp
