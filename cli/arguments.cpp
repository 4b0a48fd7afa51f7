#include "arguments.hpp"

#include <sched.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cstdint>
#include <iostream>
#include <limits>
#include <thread>

#include "terminal.hpp"
#include "topiccomment/io/names.hpp"

namespace cli {
namespace {

namespace tc = topiccomment;

constexpr int wrong_call = 2;

std::size_t usable_cores() {
#ifdef __linux__
  cpu_set_t allowed;  // a container may be given fewer cores than the machine has
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    return static_cast<std::size_t>(CPU_COUNT(&allowed));
#endif
  return std::max(1U, std::thread::hardware_concurrency());
}

/// CLI11 alone would read "-1" as the largest number and "010" as eight.
CLI::Validator whole_number(std::uint64_t least) {
  const auto normalise = [least](std::string& text) -> std::string {
    std::uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() || value < least) {
      return tc::detail::join("needs a whole number of at least ", least, ", not '", text, "'");
    }
    text = std::to_string(value);
    return {};
  };
  return {normalise, ""};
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
  template <tc::detail::Enumeration E, std::size_t N>
  void choice(const std::string& name, E& value, const std::string& help,
              const tc::detail::Names<E, N>& names) {
    each_choice(name, help, names, [&value](E chosen) {
      value = chosen;
    })->default_str(tc::detail::name_of(names, value));
  }

  template <tc::detail::Enumeration E, std::size_t N>
  void choice(const std::string& name, std::optional<E>& value, const std::string& help,
              const tc::detail::Names<E, N>& names) {
    each_choice(name, help, names, [&value](E chosen) { value = chosen; });
  }

  template <tc::detail::Enumeration E, std::size_t N>
  void choices(const std::string& name, std::vector<E>& values, const std::string& help,
               const tc::detail::Names<E, N>& names) {
    each_choice(name, help, names, [&values](E chosen) { values.push_back(chosen); })
        ->delimiter(',')
        ->take_all();
  }
  void flag(const std::string& name, bool& value, const std::string& help) {
    app_->add_flag(name, value, help);
  }

  /// The flags that follow are listed under this heading.
  void group(const std::string& heading) { app_->option_defaults()->group(heading); }

  void model() { option("MODEL", arguments_.model, "A model file from `train`")->required(); }
  void output(const std::string& help) {
    option("-o,--output", arguments_.output, help)->required();
  }
  void files(const std::string& what) {
    option("FILE", arguments_.files,
           what + ", as JSON Lines or one a line; none or - for standard input");
    reading();
  }

  void reading() {
    choice("--input-format", arguments_.input_format, "How to read FILE",
           {"auto", "jsonl", "text"});
    option("--encoding", arguments_.encoding, "FILE's encoding, such as GBK or UTF-16")
        ->capture_default_str();
  }
  void format() {
    choice("--format", arguments_.format, "How to print results", {"text", "jsonl"});
  }
  void scorer() {
    choice("--scorer", arguments_.scorer,
           "How to score comments; by default hybrid, or lexical if the model has no topics",
           tc::detail::scorer_names);
    flag("--why", arguments_.why,
         "Name the words and topics that each comment shares with the article");
  }
  void k() { count("-k", arguments_.k, "Results for each query")->capture_default_str(); }
  void compute() {
    choice("--device", arguments_.device, "Where to compute", {"cpu", "cuda"});
    count("--threads", arguments_.threads, "CPU threads; results do not depend on it")
        ->capture_default_str();
    flag("-q,--quiet", arguments_.quiet, "Print no progress");
  }

 private:
  template <tc::detail::Enumeration E, std::size_t N, std::invocable<E> Take>
  CLI::Option* each_choice(const std::string& name, const std::string& help,
                           const tc::detail::Names<E, N>& names, Take take) {
    std::vector<std::string> known;
    for (const auto& entry : names) known.emplace_back(entry.first);
    const auto take_all = [&names, take](const CLI::results_t& given) {
      for (const std::string& chosen : given) take(tc::detail::named(names, chosen));
      return true;
    };
    return app_->add_option(name, CLI::callback_t(take_all), help)
        ->type_name("TEXT")
        ->check(CLI::IsMember(known));
  }

  CLI::App* app_;
  Arguments& arguments_;
};

void declare_reply_training(Flags& flags, tc::ReplyTrainOptions& options) {
  flags.group("For s2s, lv-s2s, ltcm and nvtm+s2s");
  flags.count("--layers", options.layers, "LSTM layers on each side");
  flags.count("--latent", options.latent, "Size of the Gaussian vector");
  flags.choice("--prior", options.prior, "Whether that vector's prior reads the prompt",
               tc::detail::prior_names);
  flags.flag("--kl-annealing", options.kl_annealing,
             "Raise the KL's weight through the first epoch");
  flags.option("--kl-floor", options.kl_floor, "Nats of KL that cost nothing");
  flags.option("--topic-scale", options.topic_scale, "Multiplies ltcm's topic logits");
  flags.count("--stop-count", options.stop_count, "How many of the commonest words have no topic");
  flags.option("--l2-weight", options.l2_weight, "Keeps ltcm's topics small");
  flags.option("--angular-weight", options.angular_weight, "Keeps ltcm's topics apart");
  flags.option("--bag-weight", options.bag_weight,
               "Makes ltcm's topics explain each pair's words by themselves");
  flags.option("--blind-share", options.blind_share,
               "Share of steps in which the decoder gets the prior's mean");
  flags.option("--clip-norm", options.clip_norm, "Longest gradient; 0 for no clipping")
      ->capture_default_str();
  flags.option("--validation-share", options.validation_share, "Share of the prompts to hold out")
      ->capture_default_str();
  flags.count("--patience", options.patience, "Stop after this many epochs with no gain")
      ->capture_default_str();
  flags.count("--max-length", options.max_length, "Tokens a side")->capture_default_str();
  flags.option("--number-placeholder", options.number_placeholder,
               "Whether to read every number as <number>: true or false");
  flags.flag("--roman-only", options.roman_only, "Skip pairs with letters of another alphabet");
}

void declare_train(Flags flags, Arguments& arguments) {
  tc::TrainOptions& train = arguments.train;
  flags.files("Articles and comments");
  flags.output("The model file to write");
  flags.choice("--model", train.model, "What to train; the last four write replies",
               tc::detail::model_names);
  flags.choice("--encoder", train.encoder, "What reads the text, for ir and the models that reply",
               tc::detail::encoder_names);
  flags.choice("--preset", train.preset, "Supplies every setting not given",
               tc::detail::preset_names);
  flags.count("--topics", train.topics, "Number of topics");
  flags.count("--hidden", train.hidden, "Width of the encoder's first layer, or of each LSTM");
  flags.count("--epochs", train.epochs, "Passes over the corpus");
  flags.count("--batch", train.batch_size, "Documents or pairs a step");
  flags.option("--learning-rate", train.learning_rate, "Adam's rate at the start");
  flags.option("--kl-weight", train.kl_weight, "Weight of the KL term once annealed");
  flags.option("--dropout", train.dropout, "Dropout on the decoder's input");
  flags.option("--alpha", train.alpha, "Dirichlet prior: one value, or one a topic with commas")
      ->delimiter(',')
      ->allow_extra_args(false);
  flags.option("--hub-penalty", train.hub_penalty,
               "How far to push down comments that fit everything");
  flags.option("--topic-weight", train.topic_weight,
               "Weight of topics beside words in the hybrid scorer");
  flags.option("--lambda", train.lambda, "Weight of the pairs' loss in nvtm+ir and nvtm+s2s");
  flags.option("--pair-share", train.pair_share, "Use only this share of the pairs, from 0 to 1")
      ->capture_default_str();
  flags.choice("--tokenizer", train.tokenizer, "How to find words", tc::detail::tokenizer_names);
  flags.option("--stemmer", train.stemmer, "A Snowball language, or none");
  flags.option("--stop-words", arguments.stop_words, "A UTF-8 file of words to drop, or none");
  flags.count("--max-terms", train.max_terms, "Size of the vocabulary");
  flags.count("--min-documents", train.min_documents, "Drop words in fewer documents than this");
  flags.option("--max-document-share", train.max_document_share,
               "Drop words in more than this share of documents");
  flags.count("--seed", train.seed, "The same seed gives the same model", 0)->capture_default_str();
  flags.compute();
  declare_reply_training(flags, train.reply);
}

void declare_reply(Flags flags, Arguments& arguments) {
  tc::ReplyOptions& options = arguments.reply;
  flags.model();
  flags.files("Prompts or articles");
  flags.count("-n", options.count, "Replies for each prompt")->capture_default_str();
  flags.choice("--decoding", options.decoding,
               "How to pick words; by default greedy, or beam for a model with no latent vector",
               tc::detail::decoding_names);
  flags.choice("--gate", options.gate, "How ltcm decides to use its topics",
               tc::detail::gate_names);
  flags.option("--temperature", options.temperature, "For sampling: lower is safer")
      ->capture_default_str();
  flags.count("--top-k", options.top_k, "Sample among this many words; 0 for all", 0);
  flags.option("--top-p", options.top_p, "Sample among the words that hold this much probability");
  flags.count("--beam-width", options.beam_width, "Beginnings that a beam keeps")
      ->capture_default_str();
  flags.flag("--keep-duplicates", options.keep_duplicates,
             "Do not draw again when a reply repeats");
  flags.flag("--show-gates", arguments.show_gates, "Give the gate's value for each word");
  flags.count("--seed", options.seed, "The same seed gives the same replies", 0)
      ->capture_default_str();
  flags.format();
  flags.compute();
}

void declare_evaluate(Flags flags, Arguments& arguments) {
  tc::EvaluateOptions& options = arguments.evaluate;
  flags.option("MODEL", arguments.models, "One or more model files")->required();
  flags
      .option("--test", arguments.files,
              "A FILE of held-out articles with their comments; may be repeated")
      ->required()
      ->allow_extra_args(false);
  flags
      .option("--train", arguments.training_files,
              "A training FILE, for the candidates and generative protocols; may be repeated")
      ->allow_extra_args(false);
  flags.reading();
  flags.choices("--protocol", options.protocols,
                "What to measure, with commas; by default all that the data allow",
                tc::detail::protocol_names);
  flags.choices("--scorer", options.scorers,
                "Which scorers, with commas; by default all that each model offers",
                tc::detail::scorer_names);
  flags.choice("--decoding", options.decoding, "How models that reply pick words",
               tc::detail::decoding_names);
  flags.count("--seed", options.seed, "For random candidates, replies and the bootstrap", 0)
      ->capture_default_str();
  flags.format();
  flags.compute();
}

void declare_commands(CLI::App& app, Arguments& arguments) {
  declare_train(
      {app, arguments, Command::train, "train", "Learn topics from articles and comments"},
      arguments);

  Flags index(app, arguments, Command::index, "index", "Index comments for `comment`");
  index.model();
  index.files("Comments");
  index.output("The index folder to write");
  index.compute();

  Flags comment(app, arguments, Command::comment, "comment",
                "Suggest indexed comments for each article");
  comment.model();
  comment.option("INDEX", arguments.index, "An index folder from `index`")->required();
  comment.files("Articles");
  comment.k();
  comment.scorer();
  comment.format();
  comment.compute();

  Flags rank(app, arguments, Command::rank, "rank", "Sort each article's own comments, best first");
  rank.model();
  rank.files("Articles with comments");
  rank.scorer();
  rank.format();
  rank.compute();

  declare_reply({app, arguments, Command::reply, "reply",
                 "Write replies to each prompt, for a person to review"},
                arguments);

  Flags topics(app, arguments, Command::topics, "topics", "List each topic's words");
  topics.model();
  topics.count("--words", arguments.words, "Words a topic, up to 50")->capture_default_str();
  topics.format();

  Flags embed(app, arguments, Command::embed, "embed", "Write one topic vector for each record");
  embed.model();
  embed.files("Articles or comments");
  embed.output("The .npy file to write");
  embed.flag("--comments", arguments.embed_comments,
             "Embed the articles' comments, not the articles");
  embed.compute();

  Flags search(app, arguments, Command::search, "search",
               "Exact top-k inner product search over any vectors");
  search.option("POOL", arguments.pool, "A .npy file, one vector a row")->required();
  search.option("QUERIES", arguments.queries, "A .npy file, one query a row")->required();
  search.k();
  search.count("--batch", arguments.batch, "Queries searched together")->capture_default_str();
  search.format();
  search.compute();

  declare_evaluate({app, arguments, Command::evaluate, "evaluate",
                    "Measure models on held-out articles, beside chance"},
                   arguments);

  Flags(app, arguments, Command::selftest, "selftest",
        "Compare each kernel of a device with the CPU in double")
      .compute();
}

}  // namespace

std::variant<Arguments, int> parse_arguments(int argc, const char* const* argv) {
  Arguments arguments;
  arguments.threads = std::min(usable_cores(), tc::detail::ThreadPool::most_threads);
  CLI::App app("Learns topics from text and suggests comments and replies for a person to review.",
               "topiccomment");
  app.set_version_flag("--version", "topiccomment " TOPICCOMMENT_VERSION);
  app.require_subcommand(0, 1);
  declare_commands(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    std::cerr << "error: " << printable(error.what()) << "\nRun with --help for the usage.\n";
    return wrong_call;
  }
  if (app.get_subcommands().empty()) {
    std::cerr << app.help();
    return wrong_call;
  }
  if (arguments.train.stemmer == "none") arguments.train.stemmer = "";
  return arguments;
}

}  // namespace cli
