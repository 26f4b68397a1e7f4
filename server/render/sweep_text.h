// What `tune` prints.
#pragma once

#include <string>

#include "server/render/style.h"
#include "server/workspace/compare/sweep.h"

namespace warpsight {

std::string render_sweep_text(const Sweep& sweep, const TextStyle& style);

}  // namespace warpsight
