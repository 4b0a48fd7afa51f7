// A text classifier with one attention head, which learns the subjects of the sample's comments.
// Copy it to start a model of your own; docs/own-model.md explains the parts.
#include <algorithm>
#include <iostream>
#include <map>
#include <topiccomment/autograd.hpp>
#include <topiccomment/io/corpus_builder.hpp>
#include <topiccomment/io/parameters_file.hpp>
#include <topiccomment/text/tokenizer.hpp>

namespace tc = topiccomment;
using Device = tc::Cpu<double>;

struct Example {
  std::vector<std::uint32_t> words{0};  // word 0 starts every text, so that none is empty
  std::uint32_t subject = 0;
};

struct Classifier {
  std::size_t words, subjects, width = 32;
  tc::Parameters<Device> parameters{Device(), /*seed=*/1};
  tc::Embedding<Device> embedding{parameters, "embedding", {words, width}};
  tc::Linear<Device> key{parameters, "key", {width, width}};
  tc::Variable<double> query = parameters.add("query", {1, width}, {.spread = 0.1}).variable();
  tc::Affine<Device> output{parameters, "output", {width, subjects}};

  // The query weighs each word by its key, and the words' weighted mean scores each subject.
  tc::Variable<double> logits(tc::Tape<Device>& tape, tc::Ids text) const {
    const auto x = tc::dropout(tape, embedding(tape, text), /*rate=*/0.5);  // length x width
    const auto weights = tc::softmax(tape, tc::linear_transposed(tape, query, key(tape, x)));
    return output(tape, tc::linear(tape, weights, x));  // 1 x subjects
  }
  tc::Variable<double> loss(tc::Tape<Device>& tape, const Example& example) const {
    return tc::cross_entropy(tape, logits(tape, example.words), tc::Ids(&example.subject, 1));
  }
  double accuracy(const std::vector<Example>& examples) const {
    double right = 0;
    for (const Example& example : examples) {
      tc::Tape tape(parameters.device(), tc::Mode::inference);
      const auto scores = logits(tape, example.words).value.elements();
      if (std::ranges::max_element(scores) - scores.begin() == example.subject) ++right;
    }
    return right / static_cast<double>(examples.size());
  }
};

int main(int argc, char** argv) {
  const std::filesystem::path folder = argc > 1 ? argv[1] : "examples/sample";
  tc::Tokenizer tokenizer({.stemmer = "english"});
  std::map<std::string, std::uint32_t> words{{"<start>", 0}}, subjects;  // numbered as first met
  const auto id = [](auto& ids, auto name) { return ids.emplace(name, ids.size()).first->second; };
  std::vector<Example> train, test;  // every fifth comment is a test
  for (const tc::Comment& comment : tc::read_corpus(folder / "comments.jsonl").comments) {
    Example& example = ((train.size() + test.size()) % 5 == 4 ? test : train).emplace_back();
    example.subject = id(subjects, comment.id.substr(0, comment.id.find('-')));
    for (const std::string& word : tokenizer.words(comment.text))
      example.words.push_back(id(words, tokenizer.stem(word)));
  }

  Classifier model{words.size(), subjects.size()}, fresh{words.size(), subjects.size()};
  const auto first_loss = [&](tc::Tape<Device>& tape) { return model.loss(tape, train.at(0)); };
  const tc::GradientCheck check = tc::check_gradient(model.parameters, first_loss);
  std::cout << "gradient check " << check << '\n';

  tc::Adam adam(model.parameters);
  tc::Tape tape(model.parameters.device());
  for (std::size_t step = 0; step < 10000; ++step) {  // one random comment a step
    tape.reset();
    tape.set_step(/*seed=*/1, step);
    tape.backward(model.loss(tape, train[tc::Random(step).below(train.size())]));
    adam.step(/*learning_rate=*/0.003);
  }

  tc::save_parameters(model.parameters, "classifier.safetensors");
  tc::load_parameters(fresh.parameters, "classifier.safetensors");
  const double accuracy = model.accuracy(test), reloaded = fresh.accuracy(test);
  std::cout << "accuracy " << accuracy << ", and after reloading " << reloaded << '\n';
  return check.passed() && accuracy > 0.7 && reloaded == accuracy ? 0 : 1;
}
