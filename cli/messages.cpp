#include "messages.hpp"

#include <map>
#include <string_view>

#include "topiccomment/options/find_option.hpp"

namespace cli {
namespace {

std::string flag_for(const topiccomment::Option& option) {
  // What the library names besides its options.
  static const std::map<std::string_view, std::string> others{
      {"Cpu", "--device cpu"},
      {"evaluate's training", "--train"},
      {"load_reply_model", "reply or rank"},
      {"reindex", "`topiccomment reindex MODEL INDEX`"}};
  if (const auto other = others.find(option.name); other != others.end()) return other->second;
  const auto described = topiccomment::find_option(option.name);
  if (!described) return join(option);
  const std::string flag = dashed(*described);
  if (!option.key.empty()) return join(flag, ' ', option.key, '=', option.value);
  const bool is_bare = option.value.empty() || option.value == "true" || option.value == "false";
  return is_bare ? flag : join(flag, ' ', option.value);
}

}  // namespace

std::string dashed(const topiccomment::OptionInfo& option) {
  const std::string flag = option.flag();
  return (flag.size() == 1 ? "-" : "--") + flag;
}

std::string with_flags(const topiccomment::Diagnostic& diagnostic) {
  return diagnostic.with_names(flag_for);
}

}  // namespace cli
