// What is wrong in a settings file, for an editor to show on the lines where it is.
#pragma once

#include "server/workspace/settings/settings.h"

namespace warpsight {

// Its own error, or else the [[kernel]] tables whose names are nowhere in its project's sources.
std::vector<Error> find_settings_faults(const std::string& file);

// Gives a worker's complaint about a stated argument the line of the table that states it.
Error placed_in_settings(const std::string& usage_error, const Settings& settings);

}  // namespace warpsight
