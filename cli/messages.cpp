#include "messages.hpp"

#include <map>
#include <string_view>

namespace cli {
namespace {

std::string flag_for(const topiccomment::Option& option) {
  static const std::map<std::string_view, std::string> flags{
      {"Cpu", "--device cpu"},
      {"ReadOptions::date_format", "--date-format"},
      {"ReadOptions::encoding", "--encoding"},
      {"ReadOptions::fields", "--field"},
      {"ReadOptions::format", "--input-format"},
      {"ReadOptions::keep", "--keep"},
      {"ReadOptions::quotes = false", "--no-quotes"},
      {"ReplaceOptions::force = true", "--force"},
      {"ReplyOptions::decoding", "--decoding"},
      {"ReplyTrainOptions::kl_floor", "--kl-floor"},
      {"TrainOptions::epochs", "--epochs"},
      {"TrainOptions::kl_weight", "--kl-weight"},
      {"TrainOptions::max_terms", "--max-terms"},
      {"TrainOptions::model", "--model"},
      {"TrainOptions::pair_share", "--pair-share"},
      {"TrainOptions::topics", "--topics"},
      {"evaluate's training", "--train"},
      {"load_reply_model", "reply or rank"},
      {"reindex", "`topiccomment reindex MODEL INDEX`"}};
  if (const auto whole = flags.find(join(option)); whole != flags.end()) return whole->second;
  const auto flag = flags.find(option.name);
  if (flag == flags.end()) return join(option);
  return join(flag->second, ' ', option.key, option.key.empty() ? "" : "=", option.value);
}

}  // namespace

std::string with_flags(const topiccomment::Diagnostic& diagnostic) {
  return diagnostic.with_names(flag_for);
}

}  // namespace cli
