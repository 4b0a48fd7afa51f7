#pragma once

#include <optional>
#include <string_view>

#include "topiccomment/commenter/replace_options.hpp"
#include "topiccomment/commenter/suggest_options.hpp"
#include "topiccomment/core/device_options.hpp"
#include "topiccomment/eval/results.hpp"
#include "topiccomment/io/read_options.hpp"
#include "topiccomment/models/train_options.hpp"

namespace topiccomment {

/// The description of an option that a Diagnostic names, so that a shell can put its own name
/// there. A message may also name a function, which has none.
inline std::optional<OptionInfo> find_option(std::string_view name) {
  std::optional<OptionInfo> found;
  const auto look = [&](const auto& /*value*/, const OptionInfo& info, const auto&... /*names*/) {
    if (info.name == name) found = info;
  };
  const auto look_in = [&](const Described auto&... options) {
    (for_each_option(options, look), ...);
  };
  look_in(DeviceOptions{}, ReadOptions{}, TrainOptions{}, Checkpointing{}, SuggestOptions{},
          RankOptions{}, ReplyOptions{}, EvaluateOptions{}, ReplaceOptions{});
  return found;
}

}  // namespace topiccomment
