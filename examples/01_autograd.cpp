// Lesson 1. Autograd, from one scalar up.
//
// Training needs d loss / d w for every weight w. Nudging each weight in turn would cost a forward
// pass a weight. Reverse mode gets them all in one pass back: each operation leaves a note on how
// to hand its result's gradient to its inputs, and the notes are read last to first.

#include <cmath>
#include <cstdio>
#include <deque>
#include <functional>
#include <topiccomment/autograd.hpp>
#include <vector>

#include "claims.hpp"
#include "picture.hpp"

namespace tc = topiccomment;
using Tape = tc::Tape<tc::Cpu<float>>;
using Variable = tc::Variable<float>;

struct Number {
  double value;
  double gradient = 0;  // d loss / d this
};

// The whole idea, for single numbers.
class TinyTape {
 public:
  Number* number(double value) { return &numbers_.emplace_back(Number{value}); }
  void record(const std::function<void()>& note) { notes_.push_back(note); }

  Number* times(Number* a, Number* b) {
    Number* y = number(a->value * b->value);
    // The chain rule. It adds, because a number that is used twice is owed a gradient twice.
    record([=] {
      a->gradient += y->gradient * b->value;
      b->gradient += y->gradient * a->value;
    });
    return y;
  }

  Number* tanh(Number* x) {
    Number* y = number(std::tanh(x->value));
    record([=] { x->gradient += y->gradient * (1 - y->value * y->value); });
    return y;
  }

  void backward(Number* loss) {
    loss->gradient = 1;
    // Last first, so a number's gradient is complete before it is handed on.
    for (; !notes_.empty(); notes_.pop_back()) notes_.back()();
  }

 private:
  std::deque<Number> numbers_;  // a deque never moves what it holds
  std::vector<std::function<void()>> notes_;
};

// We differentiate one loss three ways: by hand, with that tape, and with the library's.
//
//     loss = tanh(x w)^2
void one_scalar(course::Claims& claims) {
  const float x = 2;
  const float w = 0.3F;
  const double t = std::tanh(x * w);
  const double by_hand = 2 * t * (1 - t * t) * x;

  TinyTape tiny;
  Number* tiny_w = tiny.number(w);
  Number* y = tiny.tanh(tiny.times(tiny.number(x), tiny_w));
  tiny.backward(tiny.times(y, y));

  // The library's tape is the same thing for matrices. Here they are 1 x 1.
  Tape tape{tc::Cpu()};
  const Variable weight = tape.input({&w, 1, 1});
  const Variable product = tc::linear(tape, tape.input({&x, 1, 1}), weight);
  tape.backward(tc::l2_penalty(tape, tc::tanh(tape, product)));

  std::printf("d loss / d w: by hand %.6f, tiny tape %.6f, library %.6f\n", by_hand,
              tiny_w->gradient, weight.gradient[0]);
  claims.check(std::abs(tiny_w->gradient - by_hand) < 1e-6, "the tiny tape agrees with calculus");
  claims.check(std::abs(weight.gradient[0] - by_hand) < 1e-5, "so does the library's");
}

// The same calls work on matrices. One note now covers a whole product, so keeping notes costs next
// to nothing. This network has the shape of the encoder in Eq. 2 and 3:
//
//     y = tanh(X W_1) W_2
struct Training {
  std::vector<double> losses;
  std::string graph;  // of the last step, for Graphviz
};

Training train_network(Variable (*activation)(Tape&, Variable)) {
  const float inputs[] = {0, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 1};  // two bits, and a 1 for the bias
  const float targets[] = {0, 1, 1, 0};                         // their exclusive or

  const tc::Cpu cpu;
  tc::Parameters parameters(cpu, /*seed=*/1);  // these outlive the tape
  const Variable w1 = parameters.add("w1", {3, 8}, {.spread = 1}).variable();
  const Variable w2 = parameters.add("w2", {8, 1}, {.spread = 1}).variable();
  tc::Adam adam(parameters);
  Tape tape(cpu);

  std::vector<double> losses;
  for (int step = 0; step < 200; ++step) {
    tape.rewind();  // reuses the last step's memory
    const Variable hidden = activation(tape, tc::linear(tape, tape.input({inputs, 4, 3}), w1));
    const Variable y = tc::linear(tape, hidden, w2);
    const Variable loss = tc::l2_penalty(tape, tc::add(tape, y, tape.input({targets, 4, 1}), -1));
    tape.backward(loss);
    adam.step(0.05);  // moves each weight against its gradient, then clears that
    losses.push_back(loss.value[0]);
    if (step % 40 != 0) continue;
    std::printf("step %3d  loss %.5f  y = %5.2f %5.2f %5.2f %5.2f\n", step, losses.back(),
                y.value[0], y.value[1], y.value[2], y.value[3]);
  }
  return {losses, tc::to_dot(tape, parameters)};
}

int main() {
  course::Claims claims;
  one_scalar(claims);
  const auto [losses, graph] = train_network(tc::tanh);
  claims.check(losses.back() < 1e-3, "two layers learn exclusive or");
  course::plot("01_loss.svg", "Learning exclusive or", {{"the loss", losses}});
  course::save("01_tape.dot", graph);  // `dot -Tsvg` draws it
  return claims.exit_status();
}

// Try: change += to = in times(). The gradient is off by a factor; which, and why? Then take the
// tanh out of the network. The loss sticks at 0.25: what is the best that a linear map can do?
