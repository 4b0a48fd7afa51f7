// Lesson 9. The topic gate.
//
// A sentence has two kinds of word. "The" and "of" come from grammar, and "dough" from the subject.
// Wen and Luong's model lets the topics vote on the next word only while a gate is open (their
// step 5, and Eq. 7):
//
//     gate ~ sigmoid(h . w)        word ~ softmax(h V + b + gate * theta beta)
//
// In the library's model h is an LSTM's state and theta is inferred from the prompt. To see the
// gate by itself, here h knows only the word before, and theta is simply the comment's subject.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <topiccomment/nn/affine.hpp>
#include <topiccomment/ops/add.hpp>
#include <topiccomment/ops/embedding.hpp>
#include <topiccomment/ops/gated_softmax_loss.hpp>
#include <topiccomment/ops/gather_rows.hpp>
#include <topiccomment/ops/mean.hpp>
#include <topiccomment/ops/sigmoid_loss.hpp>
#include <topiccomment/optim/adam.hpp>

#include "claims.hpp"
#include "sample.hpp"

namespace tc = topiccomment;
using Ids = std::vector<std::uint32_t>;

constexpr std::uint32_t stop_words = 40;  // the commonest words, for which the gate is shut
constexpr std::size_t subjects = 12;
constexpr std::size_t units = 16;

// Comments end to end, with an entry for each word that has one before it.
struct Batch {
  void add(const Ids& comment, std::size_t subject) {
    for (std::size_t t = 1; t < comment.size(); ++t) {
      previous.push_back(comment[t - 1]);
      next.push_back(comment[t]);
      open.push_back(comment[t] >= stop_words);  // known in training, so it needs no sampling
    }
    lengths.push_back(static_cast<std::uint32_t>(comment.size() - 1));
    topics.push_back(static_cast<std::uint32_t>(subject));
  }
  Ids previous, next, open, lengths, topics;
};

int main(int argc, char** argv) try {
  const course::Sample sample(course::sample_folder(argc, argv));
  const tc::Cpu cpu;

  // Order and small words matter now, so we cannot use the bags. Ids go commonest first.
  std::vector<std::string_view> texts;
  for (std::size_t c = 0; c < sample.comments; ++c) texts.emplace_back(sample.documents[c].text);
  const tc::Vocabulary vocabulary = tc::build_vocabulary(cpu, texts, {.min_documents = 3});
  const auto& terms = vocabulary.terms();
  const auto rare = static_cast<std::uint32_t>(terms.size());  // one id for all the other words
  const auto id_of = [&](std::string_view word) { return vocabulary.term_id(word).value_or(rare); };
  tc::Tokenizer tokenizer({});
  std::vector<Ids> comments(texts.size());
  for (std::size_t c = 0; c < texts.size(); ++c) {
    for (const std::string& word : tokenizer.words(texts[c])) comments[c].push_back(id_of(word));
  }
  const std::size_t words = terms.size() + 1;
  const std::size_t each_subject = comments.size() / subjects;

  tc::Parameters parameters(cpu);
  auto& table = parameters.add("h", {words, units}, {.spread = 0.1}, tc::Learning::row_sparse);
  const auto v = parameters.add("v", {units, words}, {.spread = 0.1}).variable();
  const auto b = parameters.add("b", {1, words}).variable();
  const auto beta = parameters.add("beta", {subjects, words}).variable();
  const tc::Affine gate(parameters, "gate", {units, 1});
  tc::Adam adam(parameters);
  tc::Tape tape(cpu);

  for (std::size_t step = 0; step < 100; ++step) {
    Batch batch;
    for (std::size_t i = 0; i < 32; ++i) {
      const std::size_t c = tc::Random(step).at(i).below(comments.size());
      batch.add(comments[c], c / each_subject);
    }
    tape.reset();  // rewind, for steps that differ in size
    const auto h = tc::embedding(tape, batch.previous, table);
    // With all of theta on one topic, theta beta is a row of beta. It is made once a comment.
    const tc::TopicGate<float> vote{tc::gather_rows(tape, beta, batch.topics), batch.open};
    const auto word_loss =
        tc::gated_softmax_loss(tape, h, tc::sequences(tape, batch.lengths), v, b, batch.next, vote);
    const auto gate_loss = tc::sigmoid_loss(tape, gate(tape, h), batch.open);
    tape.backward(tc::mean(tape, tc::add(tape, word_loss, gate_loss)));  // Eq. 8, with no KL
    adam.step(0.03);
  }

  // When it writes, the model cannot see the next word, so it must foresee the gate.
  const auto gate_after = [&](const char* word) {
    const float logit = gate(tape, tc::embedding(tape, Ids{id_of(word)}, table)).value[0];
    return 1 / (1 + std::exp(-logit));
  };
  std::printf("The chance that the gate opens after\n");
  for (const char* word : {"the", "my", "is", "out", "dough", "instead"}) {
    std::printf("%10s  %.2f\n", word, gate_after(word));
  }

  // A shut gate sends beta no gradient, so no topic can earn anything by predicting "the".
  std::printf("\nWhat each topic votes for\n");
  bool no_stop_word = true;
  for (std::size_t s = 0; s < subjects; ++s) {
    std::vector<std::size_t> best = course::run_of(terms.size());
    std::ranges::sort(best, std::greater{}, [&](std::size_t w) { return beta.value(s, w); });
    std::printf("%10s ", sample.documents[s * each_subject].subject.c_str());
    for (const std::size_t w : std::span(best).first(7)) std::printf(" %s", terms[w].word.c_str());
    std::printf("\n");
    for (std::size_t w = 0; w < stop_words; ++w) no_stop_word &= beta.value(s, w) < 0;
  }

  course::Claims claims;
  claims.check(gate_after("the") > 0.8F && gate_after("instead") < 0.4F,
               "the gate opens after \"the\", and shuts after \"instead\"");
  claims.check(beta.value(0, id_of("dough")) > 1 && beta.value(1, id_of("dough")) < 0,
               "baking votes for \"dough\", and gardening against");
  claims.check(no_stop_word, "no topic votes for a stop word");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: raise `stop_words` to 200. Which subject words does grammar swallow? Then train the whole
// model as scripts/demo does, and watch it write with `topiccomment reply --show-gates`.
