#pragma once

#include <CLI/CLI.hpp>
#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "arguments.hpp"
#include "messages.hpp"
#include "topiccomment/options/setting.hpp"

namespace cli {

namespace tc = topiccomment;

/// CLI11 alone would read "-1" as the largest number and "010" as eight.
inline CLI::Validator whole_number(std::uint64_t least) {
  const auto normalise = [least](std::string& text) -> std::string {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < least) {
      return join("needs a whole number of at least ", least, ", not '", text, "'");
    }
    text = std::to_string(value);
    return {};
  };
  return {normalise, ""};
}

/// CLI11 alone would read "[a,b]" as the two values a and b, and has no switch for that. So a word
/// that ends in a bracket passes through it with a zero byte after it, which no word can hold.
inline void parse_literally(CLI::App& app, int argc, const char* const* argv) {
  const auto unmark = [](std::string& word) {
    if (word.ends_with('\0')) word.pop_back();
    return std::string();
  };
  for (CLI::App* command : app.get_subcommands({})) {
    for (CLI::Option* option : command->get_options()) option->transform({unmark, ""});
  }
  std::vector<std::string> last_first;
  for (int i = argc - 1; i > 0; --i) {
    std::string& word = last_first.emplace_back(argv[i]);
    if (word.ends_with(']')) word += '\0';
  }
  app.parse(last_first);
}

/// Declares the flags of one command.
class Flags {
 public:
  Flags(CLI::App& app, Arguments& arguments, Command command, const std::string& name,
        const std::string& summary)
      : app_(app.add_subcommand(name, summary)), arguments_(arguments) {
    app_->callback([&arguments, command] { arguments.command = command; });
  }

  template <std::copyable T>
  CLI::Option* option(const std::string& name, T& value, const std::string& help) {
    return app_->add_option(name, value, help);
  }
  template <std::copyable T>
  CLI::Option* count(const std::string& name, T& value, const std::string& help,
                     std::uint64_t least = 1) {
    return option(name, value, help)->transform(whole_number(least));
  }
  void choice(const std::string& name, std::string& value, const std::string& help,
              const std::vector<std::string>& choices) {
    option(name, value, help)->check(CLI::IsMember(choices))->capture_default_str();
  }
  void flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help);
  }

  /// A flag for each of the library's options that `chosen` accepts.
  template <tc::Described Options, std::predicate<const tc::Setting&> Chosen>
  void table(Options& options, const Chosen& chosen) {
    for (const tc::Setting& setting : tc::settings_of(options)) {
      if (chosen(setting)) declare(setting);
    }
  }
  template <tc::Described Options>
  void table(Options& options) {
    table(options, [](const tc::Setting& /*any*/) { return true; });
  }
  /// The same for those with these keywords.
  template <tc::Described Options>
  void only(Options& options, std::initializer_list<std::string_view> keywords) {
    table(options, [&](const tc::Setting& setting) {
      return std::ranges::count(keywords, setting.keyword()) > 0;
    });
  }

  void exclude(const std::string& name, const std::vector<std::string>& others) {
    for (const std::string& other : others) app_->get_option(name)->excludes(other);
  }

  /// The flags that follow are listed under this heading.
  void group(const std::string& heading) { app_->option_defaults()->group(heading); }

  void model() { option("MODEL", arguments_.model, "A model file from `train`")->required(); }
  void index() { option("INDEX", arguments_.index, "An index folder from `index`")->required(); }

  void output(const std::string& help) {
    option("-o,--output", arguments_.output, help)->required();
  }
  void files(const std::string& what) {
    option(
        "FILE", arguments_.files,
        what +
            ": a site's export (WordPress, Disqus, Stack Exchange, Reddit), JSON, CSV, Markdown, "
            "HTML, one text a line, or a folder; none or - for standard input");
    reading();
  }

  void reading() {
    only(arguments_.reading, {"format", "encoding", "fields", "quotes"});
    flag("--skip-bad", arguments_.skip_bad, "Skip and count bad records");
  }

  void comment_files() {
    files("Comments and their articles");
    only(arguments_.reading, {"date_format", "keep"});
  }

  void quiet() { flag("-q,--quiet", arguments_.quiet, "Print no progress"); }
  void format() {
    choice("--format", arguments_.format, "How to print results", {"text", "jsonl"});
  }
  void compute() {
    table(arguments_.compute);
    quiet();
  }

 private:
  using Type = tc::Setting::Type;
  using Shape = tc::Setting::Shape;

  static std::string type_name(const tc::Setting& setting) {
    std::string choices;
    for (const std::string& choice : setting.choices)
      choices += (choices.empty() ? "" : ",") + choice;
    if (!choices.empty()) return '{' + choices + '}';
    constexpr std::array names{"BOOLEAN", "UINT", "FLOAT", "TEXT", "DATE"};
    return names.at(static_cast<std::size_t>(setting.type));
  }

  static std::string help_text(const tc::Setting& setting) {
    std::string help(setting.help);
    if (setting.own_flag.starts_with("no-"))
      help = "Do not " + help.replace(0, 1, 1, static_cast<char>(std::tolower(help.front())));
    if (setting.shape == Shape::list) help += "; with commas, or repeated";
    if (setting.shape == Shape::map) help += "; may be repeated";
    return help;
  }

  void declare(const tc::Setting& setting) {
    const auto set = [setting, &given = arguments_.given](const tc::Setting::Values& values) {
      setting.set(values);
      given.insert(setting.flag());
      return true;
    };
    if (!setting.opposite_flag.empty()) {
      CLI::Option* yes = app_->add_flag_callback(
          dashed(setting), [set] { set({"true"}); }, help_text(setting));
      app_->add_flag_callback(
              "--" + std::string(setting.opposite_flag), [set] { set({"false"}); },
              "The opposite of " + dashed(setting))
          ->excludes(yes);
      return;
    }
    if (setting.type == Type::boolean && !setting.value.empty()) {
      const std::string other = setting.value == "true" ? "false" : "true";
      app_->add_flag_callback(
          dashed(setting), [set, other] { set({other}); }, help_text(setting));
      return;
    }
    CLI::Option* flag = app_->add_option(dashed(setting), CLI::callback_t(set), help_text(setting))
                            ->type_name(type_name(setting))
                            ->default_str(setting.value);
    if (setting.shape != Shape::one) flag->take_all();
    if (setting.shape == Shape::list) flag->delimiter(',');
  }

  CLI::App* app_;
  Arguments& arguments_;
};

}  // namespace cli
