#pragma once

#include <boost/json/value.hpp>
#include <string>

#include "analyzers/model/result.h"

namespace warpsight {

// For a file of ours that a person or an editor may have saved again. An Error names the line.
[[nodiscard]] Result<boost::json::object> read_json_object(const std::string& path);

}  // namespace warpsight
