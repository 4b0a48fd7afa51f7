#pragma once

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdint>
#include <string>
#include <vector>

#include "arguments.hpp"
#include "messages.hpp"
#include "topiccomment/io/names.hpp"
#include "topiccomment/io/readers/dates.hpp"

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

inline constexpr tc::Names<tc::InputFormat, 11> input_formats{
    {{"auto", tc::InputFormat::automatic},
     {"jsonl", tc::InputFormat::jsonl},
     {"text", tc::InputFormat::text},
     {"csv", tc::InputFormat::csv},
     {"tsv", tc::InputFormat::csv},
     {"json", tc::InputFormat::json},
     {"xml", tc::InputFormat::xml},
     {"yaml", tc::InputFormat::yaml},
     {"markdown", tc::InputFormat::markdown},
     {"html", tc::InputFormat::html},
     {"document", tc::InputFormat::document}}};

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
  template <tc::Enumeration E, std::size_t N>
  void choice(const std::string& name, E& value, const std::string& help,
              const tc::Names<E, N>& names) {
    each_choice(name, help, names, [&value](E chosen) {
      value = chosen;
    })->default_str(tc::name_of(names, value));
  }

  template <tc::Enumeration E, std::size_t N>
  void choice(const std::string& name, std::optional<E>& value, const std::string& help,
              const tc::Names<E, N>& names) {
    each_choice(name, help, names, [&value](E chosen) { value = chosen; });
  }

  template <tc::Enumeration E, std::size_t N>
  void choices(const std::string& name, std::vector<E>& values, const std::string& help,
               const tc::Names<E, N>& names) {
    each_choice(name, help, names, [&values](E chosen) { values.push_back(chosen); })
        ->delimiter(',')
        ->take_all();
  }
  void flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help);
  }

  /// A flag that may be repeated, with one value each time.
  CLI::Option* each(const std::string& name, const std::string& help,
                    const std::function<void(const std::string&)>& take) {
    const auto take_all = [take](const CLI::results_t& given) {
      std::ranges::for_each(given, take);
      return true;
    };
    return app_->add_option(name, CLI::callback_t(take_all), help)->type_name("TEXT")->take_all();
  }

  void date(const std::string& name, std::optional<tc::Date>& value, const std::string& help) {
    each(name, help, [&value, name](const std::string& text) {
      try {
        value = tc::parse_date(text);
      } catch (const tc::InputError&) {
        throw CLI::ValidationError(name, "needs a date such as 2024-03-25 or 2024-03-25T14:30:00Z");
      }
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
    tc::ReadOptions& options = arguments_.reading;
    choice("--input-format", options.format, "How to read FILE", input_formats);
    option("--encoding", options.encoding, "FILE's encoding, such as GBK or UTF-16")
        ->capture_default_str();
    each("--field",
         "FIELD=NAME, such as text=message, if FILE has another name for it; may be repeated",
         [&options](const std::string& pair) {
           const std::size_t equals = pair.find('=');
           if (equals == std::string::npos)
             throw CLI::ValidationError("--field", "needs FIELD=NAME, such as text=message");
           options.fields[pair.substr(0, equals)] = pair.substr(equals + 1);
         });
    app_->add_flag_callback(
        "--no-quotes", [&options] { options.quotes = false; }, "In a table, a quote is just text");
    flag("--skip-bad", arguments_.skip_bad, "Skip and count bad records");
  }

  void comment_files() {
    files("Comments and their articles");
    option("--date-format", arguments_.reading.date_format,
           "How FILE writes dates, such as %d/%m/%Y");
    option("--keep", arguments_.reading.keep,
           "A further field to store and show with each comment, or NEW=NAME to rename it; with "
           "commas, or repeated")
        ->delimiter(',')
        ->allow_extra_args(false);
  }

  void quiet() { flag("-q,--quiet", arguments_.quiet, "Print no progress"); }
  void format() {
    choice("--format", arguments_.format, "How to print results", {"text", "jsonl"});
  }
  void scorer() {
    choice("--scorer", arguments_.scorer,
           "How to score comments; by default hybrid, or lexical if the model has no topics",
           tc::scorer_names);
  }
  /// What `comment` and `report` share, besides the scorer.
  void suggesting() {
    tc::SuggestOptions& options = arguments_.suggest;
    option("--source-weight", options.source_weight,
           "Weight of the likeness of a comment's source article; 0 leaves it out")
        ->capture_default_str();
    option("--vector-weight", options.vector_weight,
           "Weight of your own vectors, where the query and the index have them")
        ->capture_default_str();
    flag("--keep-near-copies", options.keep_near_copies,
         "List comments that differ in only a word or two");
  }
  void why() {
    flag("--why", arguments_.why,
         "Name the words and topics that each comment shares with the article");
  }
  void k() {
    count("-k", arguments_.k, "Results for each query")
        ->check(CLI::Range(std::size_t{1}, tc::SuggestOptions::max_count))
        ->capture_default_str();
  }
  void compute() {
    choice("--device", arguments_.device, "Where to compute", {"cpu", "cuda"});
    count("--threads", arguments_.threads, "CPU threads; results do not depend on it")
        ->capture_default_str();
    quiet();
  }

 private:
  template <tc::Enumeration E, std::size_t N, std::invocable<E> Take>
  CLI::Option* each_choice(const std::string& name, const std::string& help,
                           const tc::Names<E, N>& names, Take take) {
    std::vector<std::string> known;
    for (const auto& entry : names) known.emplace_back(entry.first);
    const auto take_named = [&names, take](const std::string& chosen) {
      take(tc::named(names, chosen));
    };
    return each(name, help, take_named)
        ->multi_option_policy(CLI::MultiOptionPolicy::Throw)
        ->check(CLI::IsMember(known));
  }

  CLI::App* app_;
  Arguments& arguments_;
};

}  // namespace cli
