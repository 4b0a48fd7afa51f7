#pragma once

#include <functional>
#include <map>
#include <string>

/// By name. Any input must give a result or one of the library's errors.
using FuzzTargets = std::map<std::string, std::function<void(const std::string&)>>;

FuzzTargets record_targets();
FuzzTargets stored_file_targets();
