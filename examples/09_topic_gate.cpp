// Lesson 9. The topic gate.
//
// A sentence has two kinds of word. "The" and "of" come from grammar, and "dough" from the subject.
// Wen and Luong's model lets the topics vote on the next word only while a gate is open (their
// step 5, and Eq. 7):
//
//     gate ~ sigmoid(h . w)        word ~ softmax(h V + b + gate theta beta)
//
// In the library's model h is an LSTM's state and theta is inferred from the prompt. To see the
// gate by itself, here h knows only the word before, and theta is simply the comment's subject.

#include <cmath>
#include <cstdio>
#include <topiccomment/autograd.hpp>

#include "claims.hpp"
#include "picture.hpp"
#include "sentences.hpp"

namespace tc = topiccomment;
using Cpu = tc::Cpu<float>;
using Tape = tc::Tape<Cpu>;
using Variable = tc::Variable<float>;

constexpr std::size_t topics = course::Sentences::subjects;
constexpr std::size_t units = 16;

struct Weights {
  std::size_t words;
  std::uint32_t stop_words = 40;  // the commonest words, for which the gate is shut
  tc::Parameters<Cpu> all{Cpu()};
  tc::Embedding<Cpu> h{all, "h", {words, units}};
  Variable v = all.add("V", {units, words}, {.spread = 0.1}).variable();
  Variable b = all.add("b", {1, words}).variable();
  Variable beta = all.add("beta", {topics, words}).variable();
  tc::Affine<Cpu> gate{all, "gate", {units, 1}};
};

// Comments end to end, with a row for each word that has one before it.
struct Batch {
  Batch(const course::Sentences& sentences, std::uint32_t stop_words, tc::Random random) {
    for (std::size_t i = 0; i < 32; ++i) {
      const auto& [words, ids, subject] = sentences.all[random.at(i).below(sentences.all.size())];
      for (std::size_t t = 1; t < ids.size(); ++t) {
        previous.push_back(ids[t - 1]);
        next.push_back(ids[t]);
        open.push_back(ids[t] >= stop_words);  // known in training, so it needs no sampling
        row_topics.push_back(subject);
      }
      lengths.push_back(static_cast<std::uint32_t>(ids.size() - 1));
      comment_topics.push_back(subject);
    }
  }
  course::Ids previous, next, open, row_topics, lengths, comment_topics;
};

// The equation for the word, in operations. All of theta lies on one topic.
Variable word_cost(Tape& tape, const Weights& w, Variable h, const Batch& batch) {
  const Variable theta = tape.zeros({h.rows(), topics});
  const Variable gate = tape.zeros({h.rows(), topics});  // nothing is broadcast, so it is repeated
  for (std::size_t r = 0; r < h.rows(); ++r) {
    theta.value(r, batch.row_topics[r]) = 1;
    std::fill_n(gate.value.row(r), topics, static_cast<float>(batch.open[r]));
  }
  const Variable grammar = tc::add_bias(tape, tc::linear(tape, h, w.v), w.b);
  const Variable votes = tc::linear(tape, tc::multiply(tape, gate, theta), w.beta);
  return tc::cross_entropy(tape, tc::add(tape, grammar, votes), batch.next);
}

// The library fuses all that into one operation. It makes the topics' votes once for each comment
// and not for each word, and keeps one matrix of logits where we keep four.
Variable fused_word_cost(Tape& tape, const Weights& w, Variable h, const Batch& batch) {
  const tc::TopicGate<float> votes{tc::gather_rows(tape, w.beta, batch.comment_topics), batch.open};
  return tc::gated_softmax_loss(tape, h, tc::sequences(tape, batch.lengths), w.v, w.b, batch.next,
                                votes);
}

// The loss is Eq. 8 with no KL: the cost of each word, and the cost of foreseeing its gate.
void train(Weights& w, const course::Sentences& sentences) {
  tc::Adam adam(w.all);
  Tape tape(w.all.device());
  for (std::size_t step = 0; step < 100; ++step) {
    const Batch batch(sentences, w.stop_words, tc::Random(step));
    tape.reset();  // rewind, for steps that differ in size
    const Variable h = w.h(tape, batch.previous);
    const Variable gate_cost = tc::sigmoid_loss(tape, w.gate(tape, h), batch.open);
    tape.backward(tc::mean(tape, tc::add(tape, word_cost(tape, w, h, batch), gate_cost)));
    adam.step(0.03);
  }
}

// When it writes, the model cannot see the next word, so it must go by the gate's equation.
std::vector<double> gates_after(const Weights& w, const course::Ids& words) {
  Tape tape(w.all.device(), tc::Mode::inference);
  const auto chances = tc::sigmoid(tape, w.gate(tape, w.h(tape, words))).value.elements();
  return {chances.begin(), chances.end()};
}

// A shut gate sends beta no gradient, so no topic can earn anything by predicting "the".
void show(const Weights& w, const course::Sentences& sentences) {
  course::Picture picture("Each word is shaded by the chance that the gate would open for it", 400);
  std::printf("What each topic votes for\n");
  for (std::size_t k = 0; k < topics; ++k) {
    std::vector<std::size_t> best = course::run_of(sentences.vocabulary.size());
    std::ranges::sort(best, std::greater{}, [&](std::size_t id) { return w.beta.value(k, id); });
    std::printf("%10s ", sentences.names[k].c_str());
    for (const std::size_t id : std::span(best).first(7))
      std::printf(" %s", sentences.vocabulary.terms()[id].word.c_str());
    std::printf("\n");

    const course::Sentence& first = sentences.all[k * sentences.all.size() / topics];
    std::vector<double> gates = gates_after(w, first.ids);
    gates.insert(gates.begin(), 0);  // each belongs to the word that follows
    picture.shaded_words(60 + 29 * static_cast<double>(k), first.words, gates);
  }
  picture.save_as("09_gate.svg");
}

int main(int argc, char** argv) try {
  const course::Sentences sentences(course::Sample(course::sample_folder(argc, argv)));
  Weights w{sentences.words()};
  train(w, sentences);
  show(w, sentences);

  course::Claims claims;
  const auto gates = gates_after(w, {sentences.id_of("the"), sentences.id_of("instead")});
  std::printf("\nThe gate after \"the\": %.2f, and after \"instead\": %.2f\n", gates[0], gates[1]);
  claims.check(gates[0] > 0.8 && gates[1] < 0.4, "the gate foresees which kind of word comes next");
  const std::uint32_t dough = sentences.id_of("dough");
  claims.check(w.beta.value(0, dough) > 1 && w.beta.value(1, dough) < 0,
               "baking votes for \"dough\", and gardening against");
  bool no_stop_word = true;
  for (std::size_t i = 0; i < topics * w.stop_words; ++i)
    no_stop_word &= w.beta.value(i % topics, i / topics) < 0;
  claims.check(no_stop_word, "no topic votes for a stop word");

  Tape tape(w.all.device(), tc::Mode::inference);
  const Batch batch(sentences, w.stop_words, tc::Random(1000));
  const Variable h = w.h(tape, batch.previous);
  const Variable gap =
      tc::add(tape, word_cost(tape, w, h, batch), fused_word_cost(tape, w, h, batch), -1);
  claims.check(tc::l2_penalty(tape, gap).value[0] < 1e-9F,
               "the library's operation gives each word the same loss");
  return claims.exit_status();
} catch (const tc::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

// Try: raise `stop_words` to 200. Which subject words does grammar swallow, and what does baking
// then think of "dough"? Afterwards run scripts/demo, and look at the whole model's gate in its
// report.
